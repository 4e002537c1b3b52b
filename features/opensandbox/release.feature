@api:opensandbox
Feature: Release
  Pods go back when their sandbox is deleted, or when a client lists them in alloc-release. The pool
  recycles them by its strategy, then lists them in alloc-released. Whether a client's release is refilled
  is the controller's choice.

  Rule: Under Delete, the default, a used pod is never handed on

    @id:release-delete
    Scenario: By default the pod of a deleted sandbox is deleted, and the pool makes another
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      When sandbox "a" is deleted
      Then that pod goes away
      And the pool has 1 idle pod

    @id:release-delete-refused
    Scenario: A used pod whose deletion is refused at first is not handed to a waiting sandbox
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      And sandbox "b" asks for 1 pod
      When the next 3 writes to delete a pod are refused with 500
      And sandbox "a" is deleted
      Then sandbox "b" becomes ready without that pod

    @id:release-after-forced-deletion
    Scenario: The pod of a sandbox whose finalizers are removed by force is still deleted and replaced
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      When the controller's watch of sandboxes is held back
      And sandbox "a" is changed
        | metadata.finalizers | (absent) |
      And sandbox "a" is deleted
      And the faults stop
      Then that pod goes away
      And the pool has 1 idle pod

    @id:release-writes-refused
    Scenario: A pod is granted and taken back though each write on the way is refused at first
      Given a pool with 1 ready pod
      When the next 3 writes to change a sandbox are refused with 500
      And the next write to update sandbox status is refused with 500
      And the next write to update pool status is refused with 500
      And sandbox "a" asks for 1 pod
      Then sandbox "a" becomes ready with 1 pod
      And the endpoints of sandbox "a" are the addresses of its pods
      When the next write to delete a pod is refused with 500
      And the next 2 writes to record a release are refused with 500
      And the next write to create a pod is refused with 500
      And sandbox "a" is deleted
      Then sandbox "a" goes away
      And that pod goes away
      And the pool reports
        | allocated | 0 |
        | available | 1 |

  Rule: Under Noop, the same pod goes back to the pool

    @id:release-noop
    Scenario: Under Noop, the pod of a deleted sandbox goes idle, and serves the next sandbox
      Given a pool with 1 ready pod
        | recycle | Noop |
      And sandbox "a" is ready with 1 pod
      When sandbox "a" is deleted
      Then that pod is idle again
      When sandbox "b" asks for 1 pod
      Then sandbox "b" is served by that pod

  Rule: A pod that a client gives back is recycled, and no longer serves

    @id:release-by-client
    Scenario: Under Delete, a pod that a client gives back is deleted, and leaves the endpoints
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 2 pods
      When sandbox "a" gives back the first pod of sandbox "a"
      Then sandbox "a" records that pod as released
      And that pod goes away
      And the endpoints of sandbox "a" are the addresses of its pods

    @id:release-by-client-noop
    Scenario: Under Noop, a pod that a client gives back goes idle, and leaves the endpoints
      Given a pool with 2 ready pods
        | recycle | Noop |
      And sandbox "a" is ready with 2 pods
      When sandbox "a" gives back the last pod of sandbox "a"
      And sandbox "a" is scaled to 1 pod
      Then sandbox "a" records that pod as released
      And that pod is idle again
      And the endpoints of sandbox "a" are the addresses of its pods

  Rule: A release touches only the sandbox's own pods

    @id:release-of-foreign-pod
    Scenario: A sandbox keeps its pod when a client gives that pod back in another sandbox's name
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 1 pod
      And sandbox "b" is ready with 1 pod
      When sandbox "a" gives back the pod of sandbox "b"
      Then sandbox "b" keeps that pod

    @id:release-not-replayed
    Scenario: Deleting a pod's former holder does not free the pod from the sandbox that has it now
      Given a pool with 2 ready pods
        | recycle | Noop |
      And sandbox "a" is ready with 2 pods
      And sandbox "a" gives back the last pod of sandbox "a"
      And sandbox "a" is scaled to 1 pod
      And that pod is idle again
      And sandbox "b" is ready with 1 pod
      When sandbox "a" is deleted
      And sandbox "c" asks for 2 pods
      Then sandbox "c" never holds more than 1 pod
