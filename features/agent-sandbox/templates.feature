@api:agent-sandbox
Feature: Templates and their network policy
  A template gives its sandboxes safe defaults, and one NetworkPolicy that they share.

  Rule: Sandboxes are built from the template, with safe defaults

    @id:as-template-defaults
    Scenario Outline: The pod of a claim that starts <start> is built from the template, with safe defaults
      Given a template is created
        | image                                              | sandbox.invalid/other:2 |
        | labels                                             | team=red                |
        | volume                                             | data                    |
        | spec.podTemplate.spec.automountServiceAccountToken | (absent)                |
        | spec.podTemplate.spec.dnsPolicy                    | (absent)                |
      And a pool with <members> ready members
      When claim "a" is created
      Then the pod of claim "a" has the fields
        | spec.containers[0].image          | sandbox.invalid/other:2 |
        | metadata.labels.team              | red                     |
        | spec.automountServiceAccountToken | false                   |
        | spec.dnsPolicy                    | None                    |
      And the pod of claim "a" uses its own volume "data"

      Examples:
        | start | members |
        | warm  | 1       |
        | cold  | 0       |

  Rule: A template's network policy covers its own pods

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/1067
    @id:as-policy-selects
    Scenario Outline: A template's network policy selects the pod of a <start> start, and not a plain sandbox's
      Given a pool with <members> ready members
      And sandbox "plain" is ready
      When claim "a" is created
      Then claim "a" becomes ready
      And the network policy of the template selects the pods of claim "a"
      And the network policy of the template selects no pod of sandbox "plain"

      Examples:
        | start | members |
        | warm  | 1       |
        | cold  | 0       |

  Rule: The network policy follows the template

    @id:as-policy-default
    Scenario: The default network policy lets only the router in, and closes the private ranges
      When a template is created
      Then the network policy of the template allows
        | ingress from | app=sandbox-router                                        |
        | egress to    | 203.0.113.0/24                                            |
        | no egress to | 10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 169.254.0.0/16 |

    @id:as-policy-edit
    Scenario: A network policy follows its template when that gets rules of its own
      Given a template is created
      And the cluster has 1 network policy
      When the template is changed
        | ingress port | 8080 |
      Then the network policy of the template allows
        | ingress ports | 8080           |
        | no egress to  | 203.0.113.0/24 |

    @id:as-policy-unmanaged
    Scenario: A template that turns Unmanaged loses its network policy
      Given a template is created
      And the cluster has 1 network policy
      When the template is changed
        | network policy | Unmanaged |
      Then the cluster has 0 network policies
