@api:opensandbox @feature:resilience
Feature: The record of grants on an unreliable API server
  Watches lag and replies get lost. The annotations and the pool's counts come to the same end.

  Rule: A stale cache causes no second write

    @id:stale-sandboxes
    Scenario: A sandbox keeps its pod while the controller does not see the grant that it published
      Given new pods stay pending
      And a pool is created
        | size | 2 |
      And sandbox "a" asks for 1 pod
      And the pool has 2 pods
      And the controller has had time to act
      And the controller's watch of sandboxes is held back
      And the first pod of the pool turns ready
      And sandbox "a" is served by that pod
      # Or a second grant could be of the same pod, and so do no harm.
      When that pod turns unready
      And the second pod of the pool turns ready
      And we note the first pod of the pool
      Then sandbox "a" keeps that pod

  Rule: A stale cache leaves no false status behind

    @id:stale-pool-status
    Scenario: A pool's available count recovers from a dip that came while the watch of pools lagged
      Given a pool with 1 ready pod
      When the controller's watch of pools is held back
      And an idle pod turns unready
      And the fault fires
      And the controller has had time to act
      And that pod turns ready
      And the controller has had time to act
      And the faults stop
      Then the pool reports
        | available | 1 |

  Rule: A write whose reply is lost may have been applied

    @id:lost-reply-create
    Scenario: A pool stays within its greatest size when a create's reply is lost and the watch lags
      When the controller's watch of pods is held back
      And the next write to create a pod is applied but unanswered
      And a pool is created
        | size | 1 |
      Then the pool never has more than 1 pod
      When the faults stop
      Then the pool has 1 idle pod

    @id:lost-reply-release
    Scenario: A pool stops counting a returned pod though the reply to recording its release is lost
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      When every write to change a sandbox is applied but unanswered
      And sandbox "a" gives back the pod of sandbox "a"
      And the fault fires
      And the controller has had time to act
      And the faults stop
      Then that pod goes away
      And the pool reports
        | total     | 1 |
        | allocated | 0 |

    # With many sandboxes and many tries, no order of serving them passes by luck.
    @id:lost-reply-grant
    Scenario: Eight waiting sandboxes each get their own pod though replies to grants are lost
      Given new pods stay pending
      And a pool is created
        | size | 1 |
      And 8 pooled sandboxes are created at once
        | spec.replicas | 1 |
      And the pool has 1 pod
      When the controller's watch of sandboxes is held back
      And the next 6 writes to change a sandbox are applied but unanswered
      And the waiting pods become ready
      And the fault fires
      And the controller has had time to act
      And the faults stop
      And the pool is changed
        | size | 8 |
      Then every sandbox becomes ready with 1 pod
