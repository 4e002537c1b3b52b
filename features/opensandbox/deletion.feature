@api:opensandbox
Feature: Deletion
  Deleting a sandbox or a pool finishes, and leaves nothing behind.

  Rule: Pods go with their owner

    @id:delete-direct-sandbox
    Scenario: A deleted direct sandbox takes its pods with it
      When direct sandbox "a" asks for 2 pods
      Then sandbox "a" has 2 pods
      When sandbox "a" is deleted
      Then sandbox "a" goes away
      And those pods go away

    @id:delete-pool
    Scenario: A deleted pool takes its pods with it
      When a pool is created
        | buffer | 2 |
      Then the pool has 2 pods
      When the pool is deleted
      Then the pool goes away
      And those pods go away

    @id:delete-in-foreground
    Scenario: A pool and a direct sandbox that are deleted in the foreground get no new pods
      Given a pool with 1 ready pod
        | metadata.finalizers[+] | example.com/someone-else |
      And direct sandbox "a" is ready with 1 pod
        | metadata.finalizers[+] | example.com/someone-else |
      # Or it might hear of a pod's deletion before its owner's, and rightly make another.
      When the controller stops
      And the pool is deleted
        | propagation | Foreground |
      And sandbox "a" is deleted
        | propagation | Foreground |
      And the controller starts
      Then the cluster has no pod
      And the cluster never has more than 2 pods, past or present

  Rule: A deleted sandbox goes away, whatever became of its pods

    @id:delete-pooled-sandbox
    Scenario: A deleted sandbox that holds pods of a pool goes away
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 2 pods
      When sandbox "a" is deleted
      Then sandbox "a" goes away

    @id:delete-after-pod-died
    Scenario: A deleted sandbox goes away though its pod was deleted first
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 1 pod
      And the pod of sandbox "a" is deleted
      When sandbox "a" is deleted
      Then sandbox "a" goes away

    # https://github.com/opensandbox-group/OpenSandbox/pull/1657
    @id:delete-after-full-release
    Scenario: A deleted sandbox goes away though it has given all its pods back already
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      And sandbox "a" gives back the pod of sandbox "a"
      And sandbox "a" records that pod as released
      When sandbox "a" is deleted
      Then sandbox "a" goes away

    # https://github.com/opensandbox-group/OpenSandbox/pull/1657
    @id:delete-after-pool
    Scenario: A deleted sandbox goes away though its pool was deleted first
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      And the pool is deleted
      And those pods go away
      When sandbox "a" is deleted
      Then sandbox "a" goes away

  Rule: The finalizers of others are left alone

    @id:delete-keeps-foreign-finalizer
    Scenario: A deleted sandbox gives up its pod, and keeps only another controller's finalizer
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      And sandbox "a" is changed
        | metadata.finalizers[+] | example.com/someone-else |
      When sandbox "a" is deleted
      Then that pod goes away
      And sandbox "a" has the fields
        | metadata.finalizers | [example.com/someone-else] |
