@api:opensandbox @feature:tasks
Feature: Stopping tasks
  A task is stopped when its sandbox is deleted or scaled down, and its pod then hears no more of it.

  Rule: A deleted sandbox goes once its tasks have stopped

    @id:tasks-stop-on-deletion
    Scenario: A deleted sandbox keeps its pod until its task has stopped, and then goes
      Given direct sandbox "a" is ready with 1 task
      And the executors are slow to stop tasks
      When sandbox "a" is deleted
      Then task "a-0" is told to stop
      And sandbox "a" keeps that pod
      When the executors finish stopping tasks
      Then sandbox "a" goes away

    @id:tasks-stop-before-reuse @feature:resilience
    Scenario: A deleted sandbox's pod goes to a waiting sandbox only once its task has stopped
      Given a pool with 1 ready pod
        | recycle | Noop |
      And sandbox "a" is ready with 1 task
      And sandbox "b" asks for 1 pod
      And the executors are slow to stop tasks
      When sandbox "a" is deleted
      Then sandbox "b" never holds more than 0 pods
      When the executors finish stopping tasks
      Then sandbox "b" is served by that pod

    @id:tasks-foreground-deletion @feature:resilience
    Scenario: A sandbox with a task that is deleted in the foreground gets no new pod
      Given direct sandbox "a" is ready with 1 task
        | metadata.finalizers[+] | example.com/someone-else |
      # Or it might hear of the pod's deletion before the sandbox's, and rightly make another.
      When the controller stops
      And sandbox "a" is deleted
        | propagation | Foreground |
      And the controller starts
      Then the cluster never has more than 1 pod, past or present
      And sandbox "a" has the fields
        | metadata.finalizers | [example.com/someone-else] |

  Rule: A task that cannot be stopped, or never started, does not block deletion

    @id:tasks-deletion-without-executor
    Scenario: A deleted sandbox goes away though its executor has stopped answering
      Given direct sandbox "a" is ready with 1 task
      And the executors stop answering
      When sandbox "a" is deleted
      Then sandbox "a" goes away

    # https://github.com/opensandbox-group/OpenSandbox/pull/1049
    @id:tasks-deletion-with-mistyped-patch @feature:resilience
    Scenario: A deleted sandbox goes away though a task's shard patch has a value of the wrong type
      Given direct sandbox "a" asks for 1 task
        | arguments of task 0 | --seconds 3600 |
      And the cluster has 1 pod
      When sandbox "a" is deleted
      Then sandbox "a" goes away

  # https://github.com/opensandbox-group/OpenSandbox/pull/1159
  @feature:scale-down
  Rule: After scaling down, no call reaches a pod that was deleted or returned

    @id:tasks-scale-down-pooled
    Scenario: No task call reaches the pods that a scaled-down sandbox has returned to its pool
      Given a pool with 14 ready pods
        | recycle | Noop |
      And sandbox "a" is ready with 7 tasks
      And we note every idle pod
      And sandbox "a" is scaled to 14 pods
      And sandbox "a" has 14 running tasks, one on each pod
      When sandbox "a" is scaled to 7 pods
      Then no task call reaches those pods once they are gone or returned
      And sandbox "a" has 7 running tasks, one on each pod

    @id:tasks-scale-down-then-up
    Scenario: A direct sandbox scaled down and up runs a task on the new pod, and never calls the old
      Given direct sandbox "a" is ready with 2 tasks
      And we note the last pod of sandbox "a"
      When sandbox "a" is scaled to 1 pod
      Then that pod goes away
      When sandbox "a" is scaled to 2 pods
      Then no task call reaches that pod once it is gone or returned
      And sandbox "a" has 2 running tasks, one on each pod

    @id:tasks-scale-down-only-started-pod
    Scenario: A task does not go to a pod that a scale-down deletes, though no other has an address
      Given new pods stay pending
      And direct sandbox "a" asks for 2 tasks
      And the second pod of sandbox "a" turns ready
      When sandbox "a" is scaled to 1 pod
      Then no task call reaches that pod once it is gone or returned
      When the waiting pods become ready
      Then sandbox "a" has 1 running task, one on each pod
