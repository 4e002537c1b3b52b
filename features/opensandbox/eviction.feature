@api:opensandbox
Feature: Eviction
  An operator marks pool pods for eviction with a label, for example to drain a node.

  Rule: A marked pod is replaced once it is idle

    @id:evict-idle-pod
    Scenario: The pod is idle
      Given a pool with 2 ready pods
      When an idle pod is changed
        | metadata.labels["pool.opensandbox.io/evict"] | "" |
      Then that pod goes away
      And the pool has 2 idle pods

    @id:evict-held-pod
    Scenario: The pod is held, and later returned under Noop
      Given a pool with 1 ready pod
        | recycle | Noop |
      And sandbox "a" is ready with 1 pod
      When the pod of sandbox "a" is changed
        | metadata.labels["pool.opensandbox.io/evict"] | "" |
      Then sandbox "a" keeps that pod
      When sandbox "a" is deleted
      Then that pod goes away

    @id:evict-held-pod-restart
    Scenario: The pod is held, and the controller restarts
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      And the pod of sandbox "a" is changed
        | metadata.labels["pool.opensandbox.io/evict"] | "" |
      When the controller restarts
      Then sandbox "a" keeps that pod

  Rule: A marked pod is not granted

    @id:evicted-pod-not-granted
    Scenario: Its deletion is refused, so it is still there
      Given a pool with 1 ready pod
      # Or a replacement could be picked by luck.
      And new pods stay pending
      And every write to delete an idle pod is refused with 500
      And that pod is changed
        | metadata.labels["pool.opensandbox.io/evict"] | "" |
      And the fault fires
      When sandbox "a" asks for 1 pod
      Then sandbox "a" is never granted that pod
