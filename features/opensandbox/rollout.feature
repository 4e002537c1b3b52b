@api:opensandbox
Feature: Template rollout
  A new template reaches a pool's idle pods. Pods that are held are left as they are.

  Rule: Idle pods are replaced when the template changes, and only then

    @id:rollout-replaces-idle-pods
    Scenario: A pool whose image changes replaces its idle pods, and reports them as updated
      Given a pool with 2 ready pods
      When the pool is changed
        | image | sandbox.invalid/main:2 |
      Then the pool has 2 unheld pods
        | spec.containers[0].image                                | sandbox.invalid/main:2                |
        | metadata.labels["sandbox.opensandbox.io/pool-revision"] | (same as status.revision of the pool) |
      And the pool reports
        | updated | 2 |

    @id:rollout-only-for-template
    Scenario: A pool keeps its idle pods when only its capacity changes
      Given a pool with 2 ready pods
      And we note every idle pod
      When the pool is changed
        | buffer | 3 |
        | size   | 3 |
      Then the pool has 3 idle pods
      And those pods are idle

  Rule: A held pod is not replaced

    @id:rollout-keeps-held-pod
    Scenario: A pool whose image changes replaces its idle pod, and spares the held one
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
    Scenario Outline: A rollout with slow pods keeps within the update budget in a pool of size <size>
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
    Scenario: A corrected image reaches a pool whose broken pods have used up the update budget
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
    Scenario: Under Noop, a pod that was held while the template changed is updated when it comes back
      Given a pool with 1 ready pod
        | recycle       | Noop |
        | update budget | 0    |
      And sandbox "a" is ready with 1 pod
      And the pool is changed
        | spec.template.metadata.labels["example.com/team"] | red |
      When sandbox "a" is deleted
      Then the pool has 1 idle pod
        | metadata.labels["example.com/team"] | red |
