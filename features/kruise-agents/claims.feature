@api:kruise-agents
Feature: Claims
  A claim is one request for sandboxes. It names none of them: each carries the claim's UID in an annotation.

  Rule: A claim takes available members of its own set

    @id:ka-claim-warm
    Scenario: A claim takes a member out of its set, marks it as its own, and completes
      Given a pool with 1 spare
      And new pods stay pending
      When claim "a" is created
      Then claim "a" holds 1 sandbox
        | metadata.labels["agents.kruise.io/sandbox-claimed"]      | "true"    |
        | metadata.labels["agents.kruise.io/claim-name"]           | a         |
        | metadata.annotations["agents.kruise.io/lock"]            | (present) |
        | metadata.annotations["agents.kruise.io/claim-timestamp"] | (present) |
        | metadata.ownerReferences                                 | []        |
      And claim "a" has the fields
        | status.phase                             | Completed          |
        | status.claimedReplicas                   | 1                  |
        | status.conditions[type=Completed].reason | AllReplicasClaimed |

    @id:ka-claim-batch
    Scenario: A claim for three sandboxes takes three of four members
      Given a pool with 4 spares
      And new pods stay pending
      When claim "a" is created
        | spec.replicas | 3 |
      Then claim "a" becomes ready
      And the pool has the fields
        | status.availableReplicas | 1 |

    @id:ka-claim-unready-member
    Scenario: A claim takes no member that is unready, and takes it once it is ready
      Given new pods run but stay unready
      And a pool is created
        | spares | 1 |
      And the pool has 1 unheld pod
      When claim "a" is created
        | spec.createOnNoStock | false |
      Then claim "a" never holds any sandbox
      When the waiting pods become ready
      Then claim "a" becomes ready

    @id:ka-claim-locked-member
    Scenario: A claim takes no member that someone else has locked
      Given a pool with 1 spare
      And new pods stay pending
      And any sandbox of the pool is changed
        | metadata.annotations["agents.kruise.io/lock"] | someone-else |
      When claim "a" is created
        | spec.createOnNoStock | false |
      Then claim "a" never holds any sandbox

    @id:ka-claim-namesake
    Scenario: A claim that is made again under its old name gets a sandbox of its own
      Given a pool with 2 spares
      And claim "a" is ready
      And claim "a" is deleted
      And claim "a" goes away
      When claim "a" is created
      Then claim "a" becomes ready

    @id:ka-claim-other-set
    Scenario: A claim on an empty set takes no member of another set
      Given a pool with 0 spares
      And pool "second" with 1 spare
      When claim "a" is created
      Then claim "a" becomes ready
      And the cluster never has more than 2 pods, past or present

    # https://github.com/openkruise/agents/pull/824
    @id:ka-claim-other-namespace
    Scenario: A claim on an empty set takes no member of a namesake set in another namespace
      Given a pool with 0 spares
      And pool "other/pool" with 1 spare
      When claim "a" is created
        | spec.createOnNoStock | false |
      Then claim "a" never holds any sandbox

    @id:ka-claim-template-ref
    Scenario: A claim takes a member of a set that only names its template
      Given a template is created
      And a pool with 1 spare
        | template | template |
      When claim "a" is created
        | spec.createOnNoStock | false |
      Then claim "a" becomes ready

  Rule: A claim completes once, with what it could get

    @id:ka-claim-no-set
    Scenario: A claim on a set that does not exist completes at once, with nothing
      When claim "a" is created
      Then claim "a" has the fields
        | status.phase                             | Completed          |
        | status.conditions[type=Completed].reason | SandboxSetNotFound |

    @id:ka-claim-timeout
    Scenario: A claim that may not start cold times out, and keeps what it got
      Given a pool with 1 spare
      And new pods stay pending
      When claim "a" is created
        | spec.replicas        | 2     |
        | spec.createOnNoStock | false |
        | spec.claimTimeout    | 3s    |
      Then claim "a" has the fields
        | status.phase                             | Completed      |
        | status.claimedReplicas                   | 1              |
        | status.conditions[type=Completed].reason | TimeoutReached |
        | status.conditions[type=TimedOut].status  | "True"         |
      When the waiting pods become ready
      Then claim "a" holds 1 sandbox
      And claim "a" never holds more than 1 sandbox

    @id:ka-claim-outcome-stays @feature:resilience
    Scenario: A completed claim keeps its outcome when its set is deleted
      Given a pool with 1 spare
      And claim "a" is ready
      When the pool is deleted
      And the controller has had time to act
      And claim "a" is touched
      Then claim "a" keeps the fields
        | status.conditions[type=Completed].reason | AllReplicasClaimed |

  Rule: A claim does not look after its sandboxes

    @id:ka-claim-no-rebind
    Scenario: A claimed sandbox whose pod is deleted fails, and its claim takes no other
      Given a pool with 2 spares
      And claim "a" is ready
      When the pod of claim "a" is deleted
      Then the sandbox of claim "a" has the fields
        | status.phase | Failed |
      When claim "a" is touched
      Then claim "a" never holds any sandbox

    @id:ka-claim-deleted
    Scenario: A claimed sandbox outlives its claim, and is no leak
      Given a pool with 1 spare
      And claim "a" is ready
      And "s" stands for the sandbox of claim "a"
      When claim "a" is deleted
      Then sandbox "s" is never deleted
      And nothing is leaked

  Rule: A claim takes no more than it asks for, whatever is lost or late

    @id:ka-claim-status-refused
    Scenario: A claim whose status writes are refused for a while takes one sandbox
      Given a pool with 0 spares
      And claim "a" is created
        | spec.createOnNoStock | false |
      And claim "a" has the fields
        | status.phase | Claiming |
      When the next 4 writes to update claim status are refused with 500
      And the pool is changed
        | spares | 3 |
      Then claim "a" becomes ready

    @id:ka-claim-lost-reply @feature:resilience
    Scenario: A claim takes no second sandbox when the reply to its first is lost and the watch lags
      Given a pool with 2 spares
      When the controller's watch of sandboxes is held back
      And the next write to claim a member is applied but unanswered
      And claim "a" is created
      Then claim "a" never holds more than 1 sandbox
      When the faults stop
      Then claim "a" becomes ready
