@api:opensandbox
Feature: Eviction
  An operator marks pool pods for eviction with a label, for example to drain a node.

  Rule: A marked pod is replaced once it is idle

    @id:evict-idle-pod
    Scenario: An idle pod that is marked for eviction is replaced
      Given a pool with 2 ready pods
      When an idle pod is changed
        | metadata.labels["pool.opensandbox.io/evict"] | "" |
      Then that pod goes away
      And the pool has 2 idle pods

    @id:evict-held-pod
    Scenario: A held pod that is marked for eviction is deleted only once returned, even under Noop
      Given a pool with 1 ready pod
        | recycle | Noop |
      And sandbox "a" is ready with 1 pod
      When the pod of sandbox "a" is changed
        | metadata.labels["pool.opensandbox.io/evict"] | "" |
      Then sandbox "a" keeps that pod
      When sandbox "a" is deleted
      Then that pod goes away

    @id:evict-held-pod-restart
    Scenario: A held pod that is marked for eviction stays with its sandbox across a controller restart
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      And the pod of sandbox "a" is changed
        | metadata.labels["pool.opensandbox.io/evict"] | "" |
      When the controller restarts
      Then sandbox "a" keeps that pod

  Rule: A marked pod is not granted

    @id:evicted-pod-not-granted
    Scenario: A pod that is marked for eviction is not granted while its deletion is refused
      Given a pool with 1 ready pod
      # Or a replacement could be picked by luck.
      And new pods stay pending
      And every write to delete an idle pod is refused with 500
      And that pod is changed
        | metadata.labels["pool.opensandbox.io/evict"] | "" |
      And the fault fires
      When sandbox "a" asks for 1 pod
      Then sandbox "a" is never granted that pod
