@api:kruise-agents
Feature: Expiry
  The controller deletes a sandbox at its shutdown time, and a completed claim after its time to live.

  Rule: A sandbox is deleted at its shutdown time

    @id:ka-expiry-sandbox
    Scenario: A running sandbox is deleted at its shutdown time, with its pod
      Given sandbox "a" is ready
      When sandbox "a" is changed
        | shutdown | in 3 seconds |
      Then sandbox "a" goes away on time
      And the cluster has no pod

    @id:ka-expiry-paused
    Scenario: A paused sandbox is deleted at its shutdown time
      Given sandbox "a" is ready
      And sandbox "a" is changed
        | spec.paused | true |
      And the cluster has no pod
      When sandbox "a" is changed
        | shutdown | in 2 seconds |
      Then sandbox "a" goes away on time

    @id:ka-expiry-failed
    Scenario: A sandbox that has failed is deleted at its shutdown time
      Given sandbox "a" is ready
      And the pod of sandbox "a" fails
      And sandbox "a" has the fields
        | status.phase | Failed |
      When sandbox "a" is changed
        | shutdown | in 2 seconds |
      Then sandbox "a" goes away on time

    @id:ka-expiry-claimed
    Scenario: A claim gives its shutdown time to each of its sandboxes, warm or cold
      Given a pool with 1 spare
      # A refill that became ready could serve as the second sandbox, and none would start cold.
      And new pods stay pending
      When claim "a" is created
        | spec.replicas | 2              |
        | shutdown      | in 600 seconds |
      Then claim "a" holds 2 sandboxes
      When the waiting pods become ready
      Then claim "a" holds 2 sandboxes
        | spec.shutdownTime | (same as spec.shutdownTime of claim "a") |

  Rule: A completed claim is deleted after its time to live, and its sandboxes stay

    @id:ka-ttl
    Scenario: A completed claim is deleted after its time to live, and its sandbox runs on
      Given a pool with 1 spare
      And claim "a" is ready
      And "s" stands for the sandbox of claim "a"
      When claim "a" is changed
        | spec.ttlAfterCompleted | 5s |
      Then claim "a" goes away on time
      And sandbox "s" becomes ready

    @id:ka-ttl-never
    Scenario: A completed claim with a negative time to live is kept
      Given a pool with 1 spare
      When claim "a" is created
        | spec.ttlAfterCompleted | -1s |
      Then claim "a" is never deleted
      And claim "a" becomes ready

    @id:ka-ttl-pool-deleted
    Scenario: A completed claim is deleted after its time to live, though its set is gone
      Given a pool with 1 spare
      And claim "a" is ready
      When the pool is deleted
      And the controller has had time to act
      And claim "a" is changed
        | spec.ttlAfterCompleted | 3s |
      Then claim "a" goes away
