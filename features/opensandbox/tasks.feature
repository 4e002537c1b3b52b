@api:opensandbox @feature:tasks
Feature: Tasks
  A sandbox with a task template runs one task for each replica. The controller calls the executor in each
  pod, on port 5758 of the pod's address. Here a stand-in answers there.

  Rule: Each replica gets a task of its own, built from the template and its shard's patch

    @id:tasks-dispatch
    Scenario: A pooled sandbox runs one task on each pod, built from its task template
      Given a pool with 2 ready pods
      When sandbox "a" asks for 2 tasks
      Then sandbox "a" has 2 running tasks, one on each pod
      And task "a-1" is given
        | command     | work       |
        | arguments   | --all      |
        | environment | MODE=batch |
        | directory   | /data      |

    @id:tasks-shard-patches
    Scenario: A task's shard patch changes the arguments of that task alone
      When direct sandbox "a" asks for 2 tasks
        | arguments of task 0 | --first-half |
      Then task "a-0" is given
        | command   | work         |
        | arguments | --first-half |
      And task "a-1" is given
        | arguments | --all |

    @id:tasks-scale-up
    Scenario: A sandbox that is scaled up runs a task on its new pod too
      Given direct sandbox "a" is ready with 1 task
      When sandbox "a" is scaled to 2 pods
      Then sandbox "a" has 2 running tasks, one on each pod

    @id:tasks-executor-late
    Scenario: A task runs though its executor starts later than its pod
      Given the executors stop answering
      When direct sandbox "a" asks for 1 task
      And the executors answer again after a dropped call
      Then sandbox "a" has 1 running task, one on each pod

    # https://github.com/opensandbox-group/OpenSandbox/pull/1159
    @id:tasks-pod-recreated @feature:resilience
    Scenario: A task whose direct pod is deleted runs again on the new pod
      Given direct sandbox "a" is ready with 1 task
      When the pod of sandbox "a" is deleted
      Then sandbox "a" becomes ready without that pod
      And sandbox "a" has 1 running task, one on each pod

  Rule: The status counts tasks by their state

    @id:tasks-counts
    Scenario: A sandbox counts its pending, running, succeeded and failed tasks
      Given direct sandbox "a" is ready with 3 tasks
      And new pods stay pending
      When task "a-0" exits with 0
      And task "a-1" exits with 3
      And sandbox "a" is scaled to 4 pods
      Then sandbox "a" reports
        | pending tasks   | 1 |
        | running tasks   | 1 |
        | succeeded tasks | 1 |
        | failed tasks    | 1 |

  Rule: Under Retain, the default, a finished task keeps its pod and is not run again

    @id:tasks-retain
    Scenario: By default a task that succeeds keeps its pod, and is not run again
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 task
      When task "a-0" exits with 0
      Then sandbox "a" reports
        | succeeded tasks | 1 |
      And sandbox "a" keeps that pod
      And task "a-0" is never started again

  Rule: Under Release, a finished task's pod goes back, and its slot is never refilled

    @id:tasks-release
    Scenario: Under Release, the pods of a succeeded and a failed task go back, and the third stays
      Given a pool with 3 ready pods
      And sandbox "a" is ready with 3 tasks
        | policy | Release |
      When task "a-0" exits with 0
      Then sandbox "a" records that pod as released
      When task "a-1" exits with 3
      Then sandbox "a" records that pod as released
      And sandbox "a" holds 1 pod

    @id:tasks-release-not-refilled
    Scenario: Under Release, a finished task's slot is not refilled though the pool has pods to spare
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 1 task
        | policy | Release |
      And task "a-0" exits with 0
      And sandbox "a" records that pod as released
      When the pool is changed
        | size | 3 |
      Then sandbox "a" never holds more than 0 pods

    @id:tasks-next-holder-undisturbed
    Scenario: A finished sandbox does not disturb the task of the next sandbox on its released pod
      Given a pool with 1 ready pod
        | recycle | Noop |
      And sandbox "a" is ready with 1 task
        | policy | Release |
      And task "a-0" exits with 0
      And sandbox "a" records that pod as released
      When sandbox "b" asks for 1 task
      Then task "b-0" is given
        | command | work |
      And task "b-0" is never interrupted

  Rule: A restart of the controller disturbs no task

    @id:tasks-controller-restart
    Scenario: A controller restart neither interrupts a running task nor repeats a finished one
      Given direct sandbox "a" is ready with 2 tasks
      And task "a-0" exits with 0
      And sandbox "a" reports
        | succeeded tasks | 1 |
      When the controller restarts
      Then task "a-1" is never interrupted
      And task "a-0" is never started again

    @id:tasks-restart-after-release @feature:resilience
    Scenario: A finished task whose pod has gone back is not run again after a controller restart
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 1 task
        | policy | Release |
      And task "a-0" exits with 0
      And sandbox "a" records that pod as released
      When the controller restarts
      And sandbox "a" is scaled to 2 pods
      Then task "a-0" is never started again
      And sandbox "a" reports
        | succeeded tasks | 1 |
        | running tasks   | 1 |
