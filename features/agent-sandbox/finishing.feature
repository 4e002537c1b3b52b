@api:agent-sandbox
Feature: What counts as finished
  A claim's time to live starts when its pod ends. But a kubelet also gives a last phase to every pod that it
  is told to stop, and that is no end of the work.

  Background:
    Given a pool with 0 ready members

  Rule: A pod that is taken away does not start its claim's time to live

    @id:as-ttl-suspended
    Scenario: A pod that is killed for a suspension does not start its claim's time to live
      Given claim "a" is ready
        | seconds after finishing | 0      |
        | shutdown policy         | Delete |
      And "s" stands for the sandbox of claim "a"
      And the pod of claim "a" is slow to terminate
      When sandbox "s" is changed
        | mode | Suspended |
      And the controller has had time to act
      And that pod fails
      And the controller has outlasted its timers
      Then the cluster has 1 claim
      When that pod finishes terminating
      And sandbox "s" is changed
        | mode | Running |
      Then claim "a" becomes ready

    @id:as-ttl-drained @feature:resilience
    Scenario: A deleted pod that exits cleanly does not start its claim's time to live
      Given claim "a" is ready
        | seconds after finishing | 0 |
      And the pod of claim "a" is slow to terminate
      When that pod is deleted
      And that pod runs to completion
      And the controller has had time to act
      And that pod finishes terminating
      Then claim "a" becomes ready without that pod

  Rule: A pod whose containers will start again has not finished

    @id:as-ttl-crash-loop
    Scenario: A claim whose container is in a crash loop has not finished, and recovers on that pod
      Given claim "a" is ready
        | seconds after finishing | 0 |
      When the pod of claim "a" crashes and restarts
      And that pod gets stuck in CrashLoopBackOff
      Then claim "a" reports
        | Ready    | False |
        | Finished | False |
      When that pod turns ready
      Then claim "a" becomes ready on that pod

  Rule: A finished claim ends at the earlier of its two times, and still says how its pod ended

    @id:as-ttl-evicted
    Scenario: A claim whose pod is evicted ends by its time to live, and still says that the pod failed
      Given claim "a" is ready
        | seconds after finishing | 0              |
        | shutdown                | in 600 seconds |
      When the pod of claim "a" is evicted
      Then the cluster has 0 sandboxes
      And claim "a" reports
        | reason          | ClaimExpired |
        | Finished        | True         |
        | Finished reason | PodFailed    |
        | addresses       | none         |

    @id:as-ttl-edited
    Scenario: A finished claim loses its sandbox when given an earlier shutdown time or a time to live
      Given claim "a" is ready
        | seconds after finishing | 600 |
      And claim "b" is ready
      When the pod of claim "a" runs to completion
      And the pod of claim "b" fails
      Then every claim has the fields
        | status.conditions[type=Finished].status | "True" |
      And the cluster has 2 sandboxes
      When claim "a" is changed
        | shutdown | 60 seconds ago |
      And claim "b" is changed
        | seconds after finishing | 0 |
      Then the cluster has 0 sandboxes

  Rule: Finished describes the last pod

    @id:as-finished-cleared
    Scenario: A claim is no longer Finished once a new pod has replaced its failed one
      Given claim "a" is ready
      And the pod of claim "a" fails
      And claim "a" reports
        | Finished | True |
      When that pod is deleted
      Then claim "a" becomes ready without that pod
      And claim "a" reports
        | Finished | False |

    @id:as-finished-survives-expiry
    Scenario: A finished sandbox that expires still says how its pod ended
      Given sandbox "a" is ready
      And the pod of sandbox "a" runs to completion
      And sandbox "a" reports
        | Finished | True |
      When sandbox "a" is changed
        | shutdown | 60 seconds ago |
      Then the cluster has 0 pods
      And sandbox "a" reports
        | reason          | SandboxExpired |
        | Finished reason | PodSucceeded   |
