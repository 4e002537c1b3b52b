@api:agent-sandbox
Feature: Interrupted adoption
  Adoption takes three writes: the claim reserves a member, the member changes owner, and the claim reports
  it. Whatever comes between them, the claim ends with one sandbox.

  # https://github.com/kubernetes-sigs/agent-sandbox/pull/559
  Rule: A claim ends with one sandbox, whichever write fails

    @id:as-adoption-refused
    Scenario Outline: A claim ends with one sandbox though the write to <write> is refused twice
      Given a pool with 2 ready members
      When the next 2 writes to <write> are refused with 500
      And claim "a" is created
      Then claim "a" becomes ready
      And the pool has 2 ready members
      And the cluster has 3 sandboxes

      Examples:
        | write               |
        | reserve a member    |
        | adopt a member      |
        | update claim status |

    @id:as-adoption-crash
    Scenario Outline: A claim ends with one sandbox though the controller dies after the write to <write>
      Given a pool with 2 ready members
      When the controller is killed just after the next write to <write>
      And claim "a" is created
      Then claim "a" starts warm
      And the pool has 2 ready members
      And the cluster has 3 sandboxes

      Examples:
        | write            |
        | reserve a member |

  Rule: A binding survives trouble

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/1124
    @id:as-binding-refused-write
    Scenario: A claim keeps its sandbox while a change of its labels cannot be written
      Given a pool with 1 ready member
      And claim "a" is ready
      And "s" stands for the sandbox of claim "a"
      When the next 3 writes to change a sandbox are refused with 500
      And claim "a" is changed
        | labels | sandbox.users.io/user=ada |
      Then claim "a" keeps sandbox "s"
      And the pod of claim "a" has the fields
        | metadata.labels["sandbox.users.io/user"] | ada |
