@api:opensandbox @feature:scale-down
Feature: Scaling down
  Lowering replicas gives up the surplus pods. A release is finished before anything else is granted or
  given up.
  https://github.com/opensandbox-group/OpenSandbox/pull/1159

  Rule: A direct sandbox deletes the pods whose index is too high, before it creates any

    @id:scale-down-direct
    Scenario: A direct sandbox that is scaled from fourteen pods to seven keeps the lowest indexes
      Given direct sandbox "a" is ready with 14 pods
      And new pods are younger than every pod of sandbox "a"
      And the first pod of sandbox "a" is deleted
      And sandbox "a" becomes ready without that pod
      And we note the first pod of sandbox "a"
      # So that a pod which is wrongly deleted cannot be made good.
      And new pods stay pending
      When sandbox "a" is scaled to 7 pods
      Then sandbox "a" becomes ready with 7 pods
      And the pods of sandbox "a" are named and labelled by index
      And sandbox "a" is served by that pod
      And the endpoints of sandbox "a" are the addresses of its pods

    @id:scale-down-direct-deletes-first
    Scenario: A direct sandbox deletes its surplus pod before it creates a missing one
      Given direct sandbox "a" is ready with 3 pods
      And the controller stops
      And the first pod of sandbox "a" is deleted
      And that pod goes away
      And sandbox "a" is scaled to 2 pods
      When every write to delete a pod is held back
      And the controller starts
      And the fault fires
      Then sandbox "a" never holds more than 2 pods
      When the faults stop
      Then sandbox "a" becomes ready with 2 pods

  Rule: A pooled sandbox returns its last granted pods, which then leave its status and endpoints

    # The four oldest pods are unready at first, so the first granted are neither the oldest nor the newest.
    @id:scale-down-pooled
    Scenario Outline: Under <strategy>, a pooled sandbox that is scaled down returns its last granted pods
      Given a pool with 4 ready pods
        | recycle | <strategy> |
      And every idle pod turns unready
      And new pods are younger than those pods
      And the pool is changed
        | buffer | 0 to 14 |
        | size   | 11      |
      And the pool has 11 pods
      And the controller has had time to act
      And sandbox "a" is ready with 7 pods
      And new pods are younger than every pod of sandbox "a"
      And the waiting pods become ready
      And the pool is changed
        | size | 14 |
      And the pool has 7 idle pods
      And we note every pod of sandbox "a"
      And sandbox "a" is scaled to 14 pods
      And sandbox "a" becomes ready with 14 pods
      When sandbox "a" is scaled to 7 pods
      Then sandbox "a" holds 7 pods
      And sandbox "a" becomes ready with 7 pods
      And sandbox "a" is served by those pods
      And the endpoints of sandbox "a" are the addresses of its pods
      And the pool reports
        | allocated | 7 |
      # Within one grant, the order of its record counts.
      When we note the last pod of sandbox "a"
      And sandbox "a" is scaled to 6 pods
      Then sandbox "a" records that pod as released

      Examples:
        | strategy |
        | Delete   |
        | Noop     |

  Rule: Nothing is granted or given up while a release is unfinished

    # Calling the release off is right too, as long as the pod has not been recycled.
    @id:scale-down-then-up-while-recycling
    Scenario: A sandbox scaled down and up gets no extra pod while the returned one cannot be recycled
      Given a pool with 3 ready pods
      And sandbox "a" is ready with 2 pods
      When every write to delete a pod is refused with 500
      And sandbox "a" is scaled to 1 pod
      And the fault fires
      And sandbox "a" is scaled to 2 pods
      Then sandbox "a" never holds more than 2 pods
      When the faults stop
      Then sandbox "a" becomes ready with 2 pods

    @id:scale-up-during-client-release
    Scenario: A sandbox that is scaled up gets no pod while one that it gave back cannot be recycled
      Given a pool with 4 ready pods
      And sandbox "a" is ready with 2 pods
      When every write to delete a pod is refused with 500
      And sandbox "a" gives back the last pod of sandbox "a"
      And the fault fires
      And sandbox "a" is scaled to 3 pods
      Then sandbox "a" never holds more than 2 pods

    @id:scale-down-during-release
    Scenario: A scaled-down sandbox gives up no pod while one that it gave back cannot be recycled
      Given a pool with 3 ready pods
      And sandbox "a" is ready with 3 pods
      And every write to delete the first pod of sandbox "a" is refused with 500
      When sandbox "a" gives back that pod
      And the fault fires
      And sandbox "a" is scaled to 1 pod
      Then sandbox "a" never holds fewer than 3 pods
      And the cluster never has fewer than 3 ready pods
      When the faults stop
      Then sandbox "a" becomes ready with 1 pod

  Rule: Scaling up again refills the slots, and stops there

    @id:scale-down-then-up
    Scenario: Under Delete, a sandbox that is scaled down and up again gets its full number of pods
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 2 pods
      When sandbox "a" is scaled to 1 pod
      Then sandbox "a" holds 1 pod
      When sandbox "a" is scaled to 2 pods
      Then sandbox "a" becomes ready with 2 pods

    @id:scale-down-then-same-pod
    Scenario: Under Noop, a sandbox that is scaled down and up gets its old pod back, and no more
      Given a pool with 2 ready pods
        | recycle | Noop |
      And sandbox "a" is ready with 2 pods
      And we note every pod of sandbox "a"
      When sandbox "a" is scaled to 1 pod
      Then sandbox "a" holds 1 pod
      When sandbox "a" is scaled to 2 pods
      Then sandbox "a" is served by those pods
      And sandbox "a" becomes ready with 2 pods
      When the pool is changed
        | size | 3 |
      Then the pool has 1 idle pod
