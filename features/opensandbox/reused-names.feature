@api:opensandbox
Feature: Reused names, and pods that were never seen
  A controller remembers what it has created until its cache shows it. That memory must not outlive the
  object, nor wait for ever.

  Rule: A new object owes nothing to a deleted namesake

    @id:recreated-pool-fills
    Scenario: A pool fills though a deleted pool of its name went before its pods were seen
      Given the controller's watch of pods is held back
      And a pool is created
        | size | 2 |
      And the pool has 2 pods
      And the pool is deleted
      And those pods go away
      And the controller's watch of pods expires
      And the faults stop
      When a pool is created
        | size | 2 |
      Then the pool has 2 idle pods
      And the pool reports
        | available | 2 |

    @id:recreated-pool-starts-empty
    Scenario: A new pool inherits no grant from a deleted pool of its name
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      And the pool reports
        | allocated | 1 |
      And the pool is deleted
      And those pods go away
      And sandbox "a" is deleted
      When a pool is created
        | size | 1 |
      Then the pool reports
        | allocated | 0 |
        | available | 1 |

    @id:recreated-direct-sandbox @feature:resilience
    Scenario: A direct sandbox gets its pod though a deleted namesake went before its own was seen
      Given the controller's watch of pods is held back
      And direct sandbox "a" asks for 1 pod
      And sandbox "a" has 1 pod
      And sandbox "a" is deleted
      And that pod goes away
      And the controller's watch of pods expires
      And the faults stop
      When direct sandbox "a" asks for 1 pod
      Then sandbox "a" becomes ready with 1 pod

  @feature:resilience
  Rule: A pod that goes before the controller has seen it is created again

    @id:unseen-pool-pod
    Scenario: A pool replaces a pod that vanished before the controller saw it
      Given the controller's watch of pods is held back
      And a pool is created
        | size | 1 |
      When the pod of the pool vanishes
      And the controller's watch of pods expires
      And the faults stop
      Then the pool has 1 idle pod

    @id:unseen-pool-pod-then-edit
    Scenario: A pool that is enlarged fills though a pod vanished before the controller saw it
      Given the controller's watch of pods is held back
      And a pool is created
        | size | 1 |
      And the pod of the pool vanishes
      And the controller's watch of pods expires
      And the faults stop
      When the pool is changed
        | size | 2 |
      Then the pool has 2 idle pods

    @id:unseen-direct-pod
    Scenario: A direct sandbox replaces a pod that vanished before the controller saw it
      Given the controller's watch of pods is held back
      And direct sandbox "a" asks for 1 pod
      When the pod of sandbox "a" vanishes
      And the controller's watch of pods expires
      And the faults stop
      Then sandbox "a" becomes ready with 1 pod
