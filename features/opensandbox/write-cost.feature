@api:opensandbox
Feature: The cost of a grant
  A batch is delivered as one, which is the point of the API.

  Rule: The writes to a sandbox do not grow with its size

    @id:grant-write-count
    Scenario: A grant of fifty pods costs at most ten writes to the sandbox
      Given a pool with 50 ready pods
      When sandbox "a" asks for 50 pods
      Then sandbox "a" becomes ready with 50 pods
      And the controller sends at most 10 writes to sandbox "a"

  Rule: The pool's own object is not the record of grants

    @id:pool-object-stays-small
    Scenario: A pool's object grows by at most 400 bytes for a grant of fifty pods
      Given a pool with 50 ready pods
      When sandbox "a" asks for 50 pods
      Then sandbox "a" holds 50 pods
      And the pool never grows by more than 400 bytes

    @id:grant-while-pool-unwritable
    Scenario: Two sandboxes that want one pod while the pool cannot be written to each get their own
      Given a pool with 1 ready pod
      When every write to the pool is refused with 500
      And sandbox "a" asks for 1 pod
      And the fault fires
      And sandbox "b" asks for 1 pod
      And the controller has had time to act
      And the faults stop
      And the pool is changed
        | size | 2 |
      Then every sandbox becomes ready with 1 pod

  Rule: A status that has not changed is not written again

    @id:status-not-rewritten
    Scenario: No status is written for an annotation that means nothing to the controller
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 1 pod
      And the controller has outlasted its timers
      When sandbox "a" is touched
      And an idle pod is changed
        | metadata.annotations["example.com/audit"] | passed |
      Then the controller sends no writes to update sandbox status
      And the controller sends no writes to update pool status
