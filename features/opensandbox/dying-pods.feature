@api:opensandbox
Feature: Pods on their way out
  A deleted pod goes on reporting until it is gone: first ready, then whatever its end brings. None of that
  speaks of the sandbox.

  Rule: A terminating pod counts as neither ready nor available

    @id:dying-pod-not-ready
    Scenario: A terminating pod that still passes its probes counts as neither ready nor available
      Given a pool with 2 ready pods
      And direct sandbox "a" is ready with 1 pod
      And new pods stay pending
      And the pod of sandbox "a" is slow to terminate
      And an idle pod is slow to terminate
      When that pod is deleted
      And the pod of sandbox "a" is deleted
      Then sandbox "a" reports
        | ready           | 0     |
        | Ready condition | False |
      And the pool reports
        | available | 1 |

  Rule: A sandbox does not fail for a pod that it has lost or given up

    @id:dying-pod-given-back
    Scenario: A sandbox does not fail for a pod that crashes after it was given back
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 2 pods
      And the first pod of sandbox "a" is slow to terminate
      And sandbox "a" gives back that pod
      And sandbox "a" records that pod as released
      When that pod gets stuck in CrashLoopBackOff
      And the controller has had time to act
      And sandbox "a" is touched
      Then sandbox "a" never has the fields
        | status.phase | Failed |

    # https://github.com/opensandbox-group/OpenSandbox/pull/1828
    @id:dying-pod-replaced @feature:resilience
    Scenario Outline: A direct sandbox replaces a deleted pod that <accident>, and does not fail
      Given direct sandbox "a" is ready with 1 pod
      And the pod of sandbox "a" is slow to terminate
      And that pod is deleted
      When that pod <accident>
      And the controller has had time to act
      And that pod finishes terminating
      Then sandbox "a" never has the fields
        | status.phase | Failed |
      And sandbox "a" becomes ready without that pod

      Examples:
        | case     | accident                       |
        | killed   | fails                          |
        | crashing | gets stuck in CrashLoopBackOff |

    # https://github.com/opensandbox-group/OpenSandbox/pull/1828
    @id:dying-pod-during-resume @feature:pause @feature:resilience
    Scenario Outline: A sandbox resumes though its terminating pod from before the pause <accident>
      Given direct sandbox "a" is ready with 1 pod
      And the pod of sandbox "a" is slow to terminate
      And sandbox "a" is paused
      And sandbox "a" is changed
        | spec.pause | false |
      When that pod <accident>
      And the controller has had time to act
      And that pod finishes terminating
      Then sandbox "a" never has the fields
        | status.phase | Failed |
      And sandbox "a" becomes ready without that pod
      And sandbox "a" reports
        | ResumeFailed condition | False |
      And sandbox "a" runs the images of its snapshot

      Examples:
        | case     | accident                       |
        | killed   | fails                          |
        | crashing | gets stuck in CrashLoopBackOff |

  @feature:resilience
  Rule: No work begins on a terminating pod

    @id:dying-pod-gets-no-task @feature:tasks
    Scenario: A task that is added while a sandbox's pod terminates starts only once, on the next pod
      Given direct sandbox "a" is ready with 1 pod
      And the executors answer
      And the pod of sandbox "a" is slow to terminate
      And that pod is deleted
      When sandbox "a" is changed
        | spec.taskTemplate.spec.process.command | [work] |
      And the controller has had time to act
      And that pod finishes terminating
      Then task "a-0" is never started again
      And sandbox "a" has 1 running task, one on each pod

    @id:dying-pod-not-saved @feature:snapshots
    Scenario: A snapshot starts no commit Job for a pod that is terminating
      Given direct sandbox "a" is ready with 1 pod
      And the pod of sandbox "a" is slow to terminate
      And that pod is deleted
      When sandbox "a" is asked for snapshot "s"
      Then sandbox "a" never has any open commit Job
