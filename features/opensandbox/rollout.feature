@api:opensandbox
Feature: Template rollout
  A new template reaches a pool's idle pods. Pods that are held are left as they are.

  Rule: Idle pods are replaced when the template changes, and only then

    @id:rollout-replaces-idle-pods
    Scenario: The image changes
      Given a pool with 2 ready pods
      When the pool is changed
        | image | sandbox.invalid/main:2 |
      Then the pool has 2 unheld pods
        | spec.containers[0].image                                | sandbox.invalid/main:2                |
        | metadata.labels["sandbox.opensandbox.io/pool-revision"] | (same as status.revision of the pool) |
      And the pool reports
        | updated | 2 |

    @id:rollout-only-for-template
    Scenario: Only the capacity changes
      Given a pool with 2 ready pods
      And we note every idle pod
      When the pool is changed
        | buffer | 3 |
        | size   | 3 |
      Then the pool has 3 idle pods
      And those pods are idle

  Rule: A held pod is not replaced

    @id:rollout-keeps-held-pod
    Scenario: One pod of two is held
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 1 pod
      And we note the pod of sandbox "a"
      When the pool is changed
        | image | sandbox.invalid/main:2 |
      Then the pool has 1 unheld pod
        | spec.containers[0].image                                | sandbox.invalid/main:2                |
        | metadata.labels["sandbox.opensandbox.io/pool-revision"] | (same as status.revision of the pool) |
      And sandbox "a" is served by that pod
      And the pool reports
        | updated | 1 |

  Rule: A rollout keeps within the update budget

    @id:rollout-budget
    Scenario Outline: The new pods are slow to start, and the pool's size is <size>
      Given a pool with 4 ready pods
        | buffer        | 4      |
        | size          | <size> |
        | update budget | 1      |
      And new pods stay pending
      When the pool is changed
        | image | sandbox.invalid/main:2 |
      Then the cluster never has fewer than 3 ready pods
      When the waiting pods become ready
      Then the pool has 4 unheld pods
        | spec.containers[0].image                                | sandbox.invalid/main:2                |
        | metadata.labels["sandbox.opensandbox.io/pool-revision"] | (same as status.revision of the pool) |

      Examples:
        | case      | size   |
        | with-room | 0 to 8 |
        | full      | 0 to 4 |

  Rule: A rollout reaches every pod that can be replaced

    @id:rollout-past-broken-pods
    Scenario: The pods of a bad image use up the budget, and the image is corrected
      Given new pods get stuck in ImagePullBackOff
      And a pool is created
        | buffer        | 2      |
        | image         | typo:1 |
        | update budget | 1      |
      And the pool has 2 pods
      And the controller has had time to act
      And new pods take 0 seconds to start
      When the pool is changed
        | image | sandbox.invalid/main:2 |
      Then the pool has 2 idle pods
        | spec.containers[0].image | sandbox.invalid/main:2 |

    @id:rollout-after-return
    Scenario: A label of the template changes while a pod is held, and the pod comes back under Noop
      Given a pool with 1 ready pod
        | recycle       | Noop |
        | update budget | 0    |
      And sandbox "a" is ready with 1 pod
      And the pool is changed
        | spec.template.metadata.labels["example.com/team"] | red |
      When sandbox "a" is deleted
      Then the pool has 1 idle pod
        | metadata.labels["example.com/team"] | red |
