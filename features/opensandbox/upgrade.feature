@api:opensandbox @feature:upgrade
Feature: Releases, direct pods, tasks and pauses across an upgrade
  The old build leaves finalizers and annotations. The new build must read them, and finish their work.

  Rule: A half-finished release is completed

    @id:upgrade-during-delete
    Scenario: A deleted sandbox goes away though an upgrade comes just after its pod's deletion
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      When the controller is upgraded just after the next write to delete a pod
      And sandbox "a" is deleted
      Then sandbox "a" goes away
      And the pool has 1 idle pod

    @id:upgrade-during-release
    Scenario: A returned pod is recorded as released though an upgrade comes just after its deletion
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 2 pods
      When the controller is upgraded just after the next write to delete a pod
      And sandbox "a" gives back the first pod of sandbox "a"
      Then sandbox "a" records that pod as released
      And sandbox "a" keeps the last pod of sandbox "a"

  Rule: A direct sandbox keeps its pods, and can grow

    @id:upgrade-direct
    Scenario: A direct sandbox keeps its two pods across an upgrade, and can get a third
      Given direct sandbox "a" is ready with 2 pods
      And we note every pod of sandbox "a"
      When the controller is upgraded
      And sandbox "a" is scaled to 3 pods
      Then sandbox "a" becomes ready with 3 pods
      And those pods are never deleted
      And the cluster has 3 pods

  Rule: Tasks are neither interrupted nor repeated

    @id:upgrade-tasks @feature:tasks
    Scenario: An upgrade neither interrupts a running task nor repeats a finished one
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
    Scenario: A sandbox that was paused before an upgrade resumes from its snapshot
      Given direct sandbox "a" is ready with 1 pod
      And sandbox "a" is paused
      And that pod goes away
      When the controller is upgraded
      And sandbox "a" is changed
        | spec.pause | false |
      Then sandbox "a" becomes ready with 1 pod
      And sandbox "a" runs the images of its snapshot
