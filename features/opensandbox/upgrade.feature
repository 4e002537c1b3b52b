@api:opensandbox @feature:upgrade
Feature: Releases, direct pods, tasks and pauses across an upgrade
  The old build leaves finalizers and annotations. The new build must read them, and finish their work.

  Rule: A half-finished release is completed

    @id:upgrade-during-delete
    Scenario: The old build has deleted a deleted sandbox's pod, and not yet dropped its finalizer
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      When the controller is upgraded just after the next write to delete a pod
      And sandbox "a" is deleted
      Then sandbox "a" goes away
      And the pool has 1 idle pod

    @id:upgrade-during-release
    Scenario: The old build has deleted a pod that was given back, and not yet recorded it
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 2 pods
      When the controller is upgraded just after the next write to delete a pod
      And sandbox "a" gives back the first pod of sandbox "a"
      Then sandbox "a" records that pod as released
      And sandbox "a" keeps the last pod of sandbox "a"

  Rule: A direct sandbox keeps its pods, and can grow

    @id:upgrade-direct
    Scenario: A direct sandbox of two pods gets a third after the upgrade
      Given direct sandbox "a" is ready with 2 pods
      And we note every pod of sandbox "a"
      When the controller is upgraded
      And sandbox "a" is scaled to 3 pods
      Then sandbox "a" becomes ready with 3 pods
      And those pods are never deleted
      And the cluster has 3 pods

  Rule: Tasks are neither interrupted nor repeated

    @id:upgrade-tasks @feature:tasks
    Scenario: One task is running and one has finished
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 2 tasks
      And task "a-0" exits with 0
      And sandbox "a" reports
        | succeeded tasks | 1 |
      When the controller is upgraded
      Then task "a-1" is never interrupted
      And task "a-0" is never started again
      When sandbox "a" is deleted
      Then task "a-1" is told to stop
      And sandbox "a" goes away

  Rule: What the old build paused can be resumed

    @id:upgrade-paused @feature:pause
    Scenario: A paused sandbox is resumed after the upgrade
      Given direct sandbox "a" is ready with 1 pod
      And sandbox "a" is paused
      And that pod goes away
      When the controller is upgraded
      And sandbox "a" is changed
        | spec.pause | false |
      Then sandbox "a" becomes ready with 1 pod
      And sandbox "a" runs the images of its snapshot
