@api:opensandbox @feature:pause
Feature: Pause and resume
  Pausing has a Job save the sandbox's pod as images, then removes the pod. Resuming starts a pod from those
  images. Here no Job runs: a step ends it.

  Rule: The pod goes once it is saved, and not before

    @id:pause-direct
    Scenario: A pausing direct sandbox keeps its pod until the commit Job succeeds
      Given direct sandbox "a" is ready with 1 pod
      When sandbox "a" is asked to pause
      Then sandbox "a" reports
        | phase | Pausing |
      And sandbox "a" keeps that pod
      When the commit Job of sandbox "a" succeeds
      Then sandbox "a" reports
        | phase | Paused |
      And sandbox "a" has 0 pods

    @id:pause-pooled
    Scenario: A paused pooled sandbox gives its pod back
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      When sandbox "a" is asked to pause
      And the commit Job of sandbox "a" succeeds
      Then sandbox "a" reports
        | Paused condition | True |
      And that pod goes away
      And the pool reports
        | allocated | 0 |

    @id:pause-stops-tasks-first @feature:tasks
    Scenario: A pausing sandbox takes no snapshot until its task has stopped
      Given direct sandbox "a" is ready with 1 task
      And the executors are slow to stop tasks
      When sandbox "a" is asked to pause
      Then task "a-0" is told to stop
      And sandbox "a" never has any snapshot
      When the executors finish stopping tasks
      Then sandbox "a" has at least 1 open commit Job

  Rule: A pause that cannot be done is reported, and the sandbox goes on

    @id:pause-commit-fails
    Scenario: A sandbox whose commit Job fails reports PauseFailed, and goes on with its pod
      Given direct sandbox "a" is ready with 1 pod
      When sandbox "a" is asked to pause
      And the commit Job of sandbox "a" fails
      Then sandbox "a" reports
        | PauseFailed condition | True |
      And sandbox "a" becomes ready with 1 pod
      And sandbox "a" is served by that pod

    @id:pause-several-pods
    Scenario: A sandbox of two pods that is asked to pause reports PauseFailed, and goes on
      Given direct sandbox "a" is ready with 2 pods
      When sandbox "a" is asked to pause
      Then sandbox "a" reports
        | PauseFailed condition | True |
      And sandbox "a" becomes ready with 2 pods

  Rule: Each pause saves the pod anew

    @id:pause-after-failure
    Scenario: A sandbox whose last pause failed gets a new commit Job for the next
      Given direct sandbox "a" is ready with 1 pod
      And sandbox "a" is asked to pause
      And the commit Job of sandbox "a" fails
      And sandbox "a" reports
        | PauseFailed condition | True |
      When sandbox "a" is asked to pause
      Then sandbox "a" has at least 1 open commit Job

    @id:pause-after-resume
    Scenario: A sandbox that was paused and resumed gets a new commit Job for the next pause
      Given direct sandbox "a" is ready with 1 pod
      And sandbox "a" is paused
      And that pod goes away
      And sandbox "a" is changed
        | spec.pause | false |
      And sandbox "a" becomes ready with 1 pod
      When sandbox "a" is asked to pause
      Then sandbox "a" has at least 1 open commit Job

  Rule: A resumed sandbox runs the images of its snapshot

    @id:resume
    Scenario Outline: A <mode> sandbox resumes from the images of its snapshot after a controller restart
      Given a pool with 1 ready pod
      And <mode> sandbox "a" is ready with 1 pod
      And sandbox "a" is paused
      And that pod goes away
      When the controller restarts
      And sandbox "a" is changed
        | spec.pause | false |
      Then sandbox "a" becomes ready with 1 pod
      And sandbox "a" runs the images of its snapshot

      Examples:
        | mode   |
        | direct |
        | pooled |

  Rule: A resume that fails is reported

    @id:resume-image-missing
    Scenario: A sandbox whose saved image cannot be pulled reports ResumeFailed
      Given direct sandbox "a" is ready with 1 pod
      And sandbox "a" is paused
      And that pod goes away
      And new pods stay pending
      When sandbox "a" is changed
        | spec.pause | false |
      And the pod of sandbox "a" gets stuck in ImagePullBackOff
      Then sandbox "a" reports
        | ResumeFailed condition | True |

  Rule: A paused sandbox can be deleted

    @id:pause-then-delete
    Scenario: A paused sandbox that came from a pool can be deleted
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      And sandbox "a" is paused
      When sandbox "a" is deleted
      Then sandbox "a" goes away

    @id:paused-with-task-then-delete @feature:tasks
    Scenario: A paused sandbox that had a task can be deleted
      Given direct sandbox "a" is ready with 1 task
      And sandbox "a" is paused
      When sandbox "a" is deleted
      Then sandbox "a" goes away

    @id:delete-while-pausing
    Scenario: A pooled sandbox that is deleted while it pauses goes, with its pod and its commit Job
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      And sandbox "a" is asked to pause
      And sandbox "a" has 1 open commit Job
      When sandbox "a" is deleted
      Then sandbox "a" goes away
      And that pod goes away
      And the cluster has no Job

  Rule: A sandbox that has never been paused has nothing to resume

    @id:pause-false-at-creation @feature:resilience
    Scenario: A sandbox that is created with pause set to false starts as usual
      When direct sandbox "a" asks for 1 pod
        | pause | false |
      Then sandbox "a" becomes ready with 1 pod

    @id:pause-before-any-pod @feature:resilience
    Scenario: A sandbox whose pause is taken back before any pod has run becomes ready
      Given new pods stay pending
      And direct sandbox "a" asks for 1 pod
        | pause | true |
      When sandbox "a" is changed
        | spec.pause | false |
      And the controller has had time to act
      And the waiting pods become ready
      Then sandbox "a" becomes ready with 1 pod
