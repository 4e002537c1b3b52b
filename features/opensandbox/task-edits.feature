@api:opensandbox @feature:tasks
Feature: Editing a sandbox's tasks
  The task template, its patches and the policy can all be edited while the sandbox lives.

  Rule: A task is built from the spec as it is when the task starts

    @id:task-template-added
    Scenario: A ready sandbox that gets a task template starts its tasks, with their timeout and patch
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 2 pods
      And the executors answer
      When sandbox "a" is changed
        | spec.taskTemplate.spec | {process: {command: [work]}, timeoutSeconds: 90} |
        | spec.shardTaskPatches  | [{spec: {process: {args: [--first]}}}]           |
      Then sandbox "a" has 2 running tasks, one on each pod
      And task "a-0" is given
        | arguments | --first |
        | timeout   | 90      |
      And task "a-1" is given
        | timeout | 90 |

    @id:task-template-edited
    Scenario: A sandbox whose task command is changed gives the new command to the tasks that it adds
      Given direct sandbox "a" is ready with 2 tasks
      When sandbox "a" is changed
        | spec.taskTemplate.spec.process.command | [rest] |
        | spec.replicas                          | 11     |
      Then sandbox "a" has 11 running tasks, one on each pod
      And task "a-10" is given
        | command | rest |

    @id:task-patch-sets-timeout @feature:resilience
    Scenario: A task gets the timeout of its shard's patch, not the template's
      When direct sandbox "a" asks for 1 task
        | spec.taskTemplate.spec.timeoutSeconds | 90                            |
        | spec.shardTaskPatches                 | [{spec: {timeoutSeconds: 5}}] |
      Then task "a-0" is given
        | timeout | 5 |

  @feature:resilience
  Rule: The policy is the one that the sandbox has when the task ends

    @id:task-policy-edited
    Scenario: A finished task keeps its pod if Release was changed to Retain while it ran
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 task
        | policy | Release |
      And sandbox "a" is changed
        | spec.taskResourcePolicyWhenCompleted | Retain |
      When task "a-0" exits with 0
      Then sandbox "a" keeps that pod

  @feature:resilience
  Rule: A sandbox that once had tasks can be deleted

    @id:task-template-removed
    Scenario: A sandbox whose task template was removed can be deleted
      Given direct sandbox "a" is ready with 1 task
      And sandbox "a" is changed
        | spec.taskTemplate | (absent) |
      When sandbox "a" is deleted
      Then sandbox "a" goes away
