@api:agent-sandbox
Feature: What a claim adds to its pod
  A claim may add labels and annotations, and variables and volumes where the template allows them.

  Rule: A claim's labels and annotations reach its pod

    @id:as-claim-metadata
    Scenario: A claim's labels and annotations reach its warm pod, and so do later edits of the labels
      Given a pool with 1 ready member
      When claim "a" is created
        | labels      | sandbox.users.io/user=ada, sandbox.users.io/trial=yes |
        | annotations | example.com/note=hello                                |
      Then claim "a" starts warm
      And the pod of claim "a" has the fields
        | metadata.labels["sandbox.users.io/user"]  | ada   |
        | metadata.labels["sandbox.users.io/trial"] | yes   |
        | metadata.annotations["example.com/note"]  | hello |
      When claim "a" is changed
        | labels | sandbox.users.io/user=bob, sandbox.users.io/trial- |
      Then the pod of claim "a" has the fields
        | metadata.labels["sandbox.users.io/user"]  | bob      |
        | metadata.labels["sandbox.users.io/trial"] | (absent) |

  Rule: Only an idle pod is marked as safe to evict

    @id:as-claim-not-evictable
    Scenario: A pool's pod is marked as safe to evict, and loses the mark when it is claimed
      Given a pool with 1 ready member
      When claim "a" is created
      Then every pod of the pool has the fields
        | metadata.annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"] | true |
      And the pod of claim "a" has the fields
        | metadata.annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"] | (absent) |

  Rule: What a running pod cannot be given makes the claim start cold

    @id:as-claim-env
    Scenario: A claim that sets a variable starts cold, and its pod has the variable
      Given a template is created
        | env        | A=1     |
        | env policy | Allowed |
      And a pool with 1 ready member
      When claim "a" is created
        | env | B=2 |
      Then claim "a" starts cold
      And the pod of claim "a" has the fields
        | spec.containers[0].env[name=A].value | 1 |
        | spec.containers[0].env[name=B].value | 2 |

    @id:as-claim-volume
    Scenario: A claim that asks for a volume starts cold, and its pod has the volume
      Given a template is created
        | volume policy | Allowed |
      And a pool with 1 ready member
      When claim "a" is created
        | volume | data |
      Then claim "a" starts cold
      And the pod of claim "a" uses its own volume "data"

  Rule: A claim that asks for what is not allowed gets nothing

    @id:as-claim-refused
    Scenario Outline: A claim that sets <setting> against the rules gets no sandbox
      Given a pool with 1 ready member
      When claim "a" is created
        | <setting> | <value> |
      Then claim "a" never owns more than 0 sandboxes
      And claim "a" never reports
        | Ready | True |
      And claim "a" has 0 pods

      Examples:
        | setting     | value                  |
        | labels      | app=sandbox-router     |
        | annotations | kubernetes.io/note=yes |
        | env         | B=2                    |
        | volume      | data                   |

  # https://github.com/kubernetes-sigs/agent-sandbox/issues/1422
  @feature:claim-identity
  Rule: A claimed pod carries the UID of its claim

    @id:as-claim-identity
    Scenario Outline: The pod of a claim that starts <start> carries the claim's UID in a label
      Given a pool with <members> ready members
      When claim "a" is created
      Then the pod of claim "a" has the fields
        | metadata.labels["agents.x-k8s.io/claim-uid"] | (same as metadata.uid of claim "a") |

      Examples:
        | start | members |
        | warm  | 1       |
        | cold  | 0       |
