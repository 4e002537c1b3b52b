@api:kruise-agents
Feature: Rollouts
  A set replaces its members when its template changes.

  Rule: A rollout replaces every member, within its budget

    @id:ka-rollout
    Scenario: A set replaces all its members with ones of its new template, and reports them as updated
      Given a pool with 3 spares
      When the pool is changed
        | image | sandbox.invalid/main:2 |
      Then the pool has 3 idle pods
        | spec.containers[0].image | sandbox.invalid/main:2 |
      And the pool has the fields
        | status.updatedReplicas          | 3 |
        | status.updatedAvailableReplicas | 3 |

    @id:ka-rollout-budget
    Scenario: A rollout whose new members do not start takes away no more than its budget
      Given a pool with 5 spares
        | spec.updateStrategy.maxUnavailable | 2 |
      And new pods stay pending
      When the pool is changed
        | image | sandbox.invalid/main:2 |
      Then any pod of the pool has the fields
        | spec.containers[0].image | sandbox.invalid/main:2 |
      And the pool never has fewer than 3 available members

    # https://github.com/openkruise/agents/commit/66132ff8
    @id:ka-rollout-percent
    Scenario: A rollout goes ahead though its budget is a percentage that comes to less than one member
      Given a pool with 3 spares
        | spec.updateStrategy.maxUnavailable | 20% |
      When the pool is changed
        | image | sandbox.invalid/main:2 |
      Then the pool has 3 idle pods
        | spec.containers[0].image | sandbox.invalid/main:2 |

    @id:ka-rollout-starting
    Scenario: A rollout replaces old members that have not started, whatever its budget
      Given new pods stay pending
      And a pool is created
        | spares | 3 |
      And the pool has 3 unheld pods
      When the pool is changed
        | image | sandbox.invalid/main:2 |
      Then the pool has 3 unheld pods
        | spec.containers[0].image | sandbox.invalid/main:2 |

    @id:ka-rollout-template-ref @feature:resilience
    Scenario: A set replaces its members when the template that it names is edited
      Given a template is created
      And a pool with 2 spares
        | template | template |
      When the template is changed
        | image | sandbox.invalid/main:2 |
      Then the pool has 2 idle pods
        | spec.containers[0].image | sandbox.invalid/main:2 |

  Rule: A rollout leaves claimed sandboxes alone

    @id:ka-rollout-claimed
    Scenario: A claimed sandbox keeps its pod and its image through a rollout of its set
      Given a pool with 1 spare
        | image | sandbox.invalid/main:1 |
      And claim "a" is ready
      And we note the pod of claim "a"
      When the pool is changed
        | image | sandbox.invalid/main:2 |
      Then that pod keeps the fields
        | spec.containers[0].image | sandbox.invalid/main:1 |
      And the pool has 1 idle pod
        | spec.containers[0].image | sandbox.invalid/main:2 |
