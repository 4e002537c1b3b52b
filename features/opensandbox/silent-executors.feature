@api:opensandbox @feature:tasks
Feature: Executors that do not answer
  A call to an executor may be dropped, hang or get an error. The task behind it runs on.

  Rule: An executor's silence says nothing of its task

    @id:silent-executor-keeps-task
    Scenario Outline: A task runs on, and its pod is not released, while the executors <silence>
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 task
        | policy | Release |
      And sandbox "a" reports
        | running tasks | 1 |
      And we note the pod of sandbox "a"
      When the executors <silence>
      And the executors answer again after a dropped call
      Then sandbox "a" keeps that pod
      And task "a-0" is never interrupted
      When task "a-0" exits with 0
      Then sandbox "a" records that pod as released

      Examples:
        | case   | silence            |
        | hang   | hang               |
        | errors | answer with errors |

    # The tasks take the pods as they start, so a controller that deals them out again by index swaps them.
    # https://github.com/opensandbox-group/OpenSandbox/pull/1599
    @id:silent-executors-at-restart @feature:resilience
    Scenario: A restarted controller interrupts no task though its first calls to executors are dropped
      Given new pods stay pending
      And direct sandbox "a" asks for 2 tasks
      And sandbox "a" has 2 pods
      And the last pod of sandbox "a" turns ready
      And sandbox "a" reports
        | running tasks | 1 |
      And the waiting pods become ready
      And sandbox "a" has 2 running tasks, one on each pod
      And the controller stops
      When the executors drop the next 4 calls
      And the controller starts
      Then task "a-0" is never interrupted
      And task "a-1" is never interrupted

    # https://github.com/opensandbox-group/OpenSandbox/pull/1599
    @id:silent-executor-at-deletion @feature:resilience
    Scenario: A deleted sandbox's task is told to stop though two calls to its executor are dropped
      Given a pool with 1 ready pod
        | recycle | Noop |
      And sandbox "a" is ready with 1 task
      When the executors drop the next 2 calls
      And sandbox "a" is deleted
      Then task "a-0" is told to stop

  Rule: No call waits for ever

    @id:hanging-executor-at-deletion
    Scenario: A deleted sandbox goes away though its executor never replies
      Given direct sandbox "a" is ready with 1 task
      When the executors hang
      And sandbox "a" is deleted
      Then sandbox "a" goes away

  Rule: A task that its executor has lost is sent again, unless it had finished

    @id:executor-loses-tasks
    Scenario: Executors that lose their tasks are sent the running one again, and not the finished one
      Given direct sandbox "a" is ready with 2 tasks
      And task "a-0" exits with 0
      And sandbox "a" reports
        | succeeded tasks | 1 |
      When the executors lose their tasks
      Then task "a-1" is started again
      And task "a-0" is never started again
