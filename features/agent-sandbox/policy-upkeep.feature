@api:agent-sandbox
Feature: The upkeep of a network policy, and the defaults that go with it

  Rule: The default policy leaves no side door

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/881
    @id:as-policy-router-namespace
    Scenario: The default network policy lets the router in only from a named namespace
      When a template is created
      Then the network policy of the template allows
        | ingress namespaces | named |

    @id:as-policy-ipv6
    Scenario: The default network policy closes the private and link-local ranges of IPv6
      When a template is created
      Then the network policy of the template allows
        | egress to    | 2001:db8::/32       |
        | no egress to | fc00::/7, fe80::/10 |

  Rule: A template's own rules replace all the default ones

    @id:as-policy-rules-removed
    Scenario: A template's own egress rules replace all the default ones, until they are removed
      When a template is created
        | spec.networkPolicy.egress | [{to: [{ipBlock: {cidr: 10.1.0.0/16}}]}] |
      Then the network policy of the template allows
        | ingress from | none           |
        | egress to    | 10.1.0.0/16    |
        | no egress to | 203.0.113.0/24 |
      When the template is changed
        | spec.networkPolicy.egress | (absent) |
      Then the network policy of the template allows
        | ingress from | none      |
        | no egress to | 0.0.0.0/0 |
      When the template is changed
        | spec.networkPolicy | (absent) |
      Then the network policy of the template allows
        | ingress from | app=sandbox-router |
        | egress to    | 203.0.113.0/24     |

  Rule: A policy comes back into line with its template, whoever changes either

    @id:as-policy-repaired
    Scenario: A network policy that is edited, deleted or unwanted is put right, despite refusals
      Given a template is created
      And the cluster has 1 network policy
      When the next write to change a network policy is refused with 500
      And the network policy of the template is changed
        | spec.ingress | [{}] |
      Then the network policy of the template allows
        | ingress from | app=sandbox-router |
      When the next write to create a network policy is refused with 500
      And the network policy of the template is deleted
      Then the template owns 1 network policy
      When the next write to delete a network policy is refused with 500
      And the template is changed
        | network policy | Unmanaged |
      Then the cluster has 0 network policies
      When the template is changed
        | spec.networkPolicyManagement | (absent) |
      Then the cluster has 1 network policy

  Rule: A safe default yields to what the template says

    @id:as-template-own-choices
    Scenario: A template's token, resolver and service settings hold for members and cold starts
      Given a template is created
        | service                         | true         |
        | service account token           | true         |
        | spec.podTemplate.spec.dnsPolicy | ClusterFirst |
      And a pool with 1 ready member
      And pool "empty" with 0 ready members
      When claim "a" is created
        | pool | empty |
      Then the cluster has 2 pods
        | spec.automountServiceAccountToken | true         |
        | spec.dnsPolicy                    | ClusterFirst |
      And the cluster has 2 services

    @id:as-template-cluster-dns
    Scenario: The pods of a template that has its own rules, or is Unmanaged, keep the cluster's DNS
      Given a template is created
        | ingress port                    | 8080     |
        | spec.podTemplate.spec.dnsPolicy | (absent) |
      And template "open" is created
        | network policy                  | Unmanaged |
        | spec.podTemplate.spec.dnsPolicy | (absent)  |
      When a pool is created
        | replicas | 1 |
      And pool "second" is created
        | template | open |
        | replicas | 1    |
      Then the cluster has 2 pods
        | spec.dnsPolicy | ClusterFirst |

    @id:as-template-dns-options @feature:resilience
    Scenario: A template's DNS search domains reach its pods despite the safe defaults
      Given a template is created
        | spec.podTemplate.spec.dnsPolicy          | (absent)      |
        | spec.podTemplate.spec.dnsConfig.searches | [example.com] |
      When a pool is created
        | replicas | 1 |
      Then the pod of the pool has the fields
        | spec.dnsConfig.searches | [example.com] |
