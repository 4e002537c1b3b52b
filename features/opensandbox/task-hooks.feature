@api:opensandbox @feature:task-hooks
Feature: Task hooks and errors
  A task may name commands to run before and after it, and where to run. The executor does the running.

  Rule: The executor is given a task's hooks and exec mode, with its shard's patch merged in

    @id:task-hooks-dispatch
    Scenario: Each task is given its hooks and exec mode, with its shard's patch merged in
      When direct sandbox "a" asks for 2 tasks
        | spec.taskTemplate.spec.process.execMode                        | Remote                                                                 |
        | spec.taskTemplate.spec.process.lifecycle.preStart.exec.command | [mount]                                                                |
        | spec.taskTemplate.spec.process.lifecycle.postStop.exec.command | [unmount]                                                              |
        | spec.shardTaskPatches                                          | [{spec: {process: {lifecycle: {preStart: {exec: {command: [own]}}}}}}] |
      Then task "a-0" is given
        | exec mode     | Remote  |
        | preStart hook | own     |
        | postStop hook | unmount |
      And task "a-1" is given
        | exec mode     | Remote  |
        | preStart hook | mount   |
        | postStop hook | unmount |

  Rule: A preStart hook has the time that it asks for

    @id:task-hook-takes-long
    Scenario: A task starts though its preStart hook outlasts an ordinary call to the executor
      Given the executors take 4 seconds over a preStart hook
      When direct sandbox "a" asks for 1 task
        | spec.taskTemplate.spec.process.lifecycle.preStart | {exec: {command: [mount]}, timeoutSeconds: 30} |
      Then sandbox "a" has 1 running task, one on each pod
      And task "a-0" is given
        | preStart hook | mount |

  Rule: The status says why a task failed, if its executor does

    # An executor has no message for an ordinary exit.
    @id:task-error-reported
    Scenario: A sandbox whose task is killed releases the pod, and reports an error message
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 2 tasks
        | policy | Release |
      When task "a-0" exits with 137
      Then sandbox "a" records that pod as released
      And sandbox "a" has the fields
        | status.taskLastErrorMessage | (present) |
