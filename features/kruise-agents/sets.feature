@api:kruise-agents
Feature: Sets
  A SandboxSet, here "the pool", keeps a number of idle sandboxes: its members.

  Rule: A set keeps as many members as it asks for, and counts them

    @id:ka-set-members
    Scenario: A set's members are labelled as its own and as unclaimed
      When a pool is created
        | spares | 3 |
      Then the pool has 3 spare sandboxes
        | metadata.labels["agents.kruise.io/sandbox-pool"]     | pool                                        |
        | metadata.labels["agents.kruise.io/sandbox-template"] | pool                                        |
        | metadata.labels["agents.kruise.io/sandbox-claimed"]  | "false"                                     |
        | metadata.labels["agents.kruise.io/template-hash"]    | (same as status.updateRevision of the pool) |

    @id:ka-set-status
    Scenario: A set counts a member that is starting, but not as available
      Given a pool with 2 spares
      And new pods stay pending
      When the pool is changed
        | spares | 3 |
      Then the pool has the fields
        | status.replicas           | 3                             |
        | status.availableReplicas  | 2                             |
        | status.observedGeneration | (same as metadata.generation) |
      When the waiting pods become ready
      Then the pool has the fields
        | status.availableReplicas | 3 |

    @id:ka-set-template-ref
    Scenario: A set that only names a template fills from that template
      Given a template is created
        | image | sandbox.invalid/main:2 |
      When a pool is created
        | spares   | 2        |
        | template | template |
      Then the pool has 2 idle pods
        | spec.containers[0].image | sandbox.invalid/main:2 |

    @id:ka-set-growth-cap
    Scenario: A set starts no more members at once than its scale strategy allows
      Given new pods stay pending
      When a pool is created
        | spares                            | 5 |
        | spec.scaleStrategy.maxUnavailable | 2 |
      Then the pool never has more than 2 members
      When the waiting pods become ready
      Then the pool has 5 spare sandboxes

  Rule: A set replaces a dead member, and keeps an unready one

    @id:ka-set-dead-member
    Scenario Outline: A set replaces a member whose pod <dies>
      Given a pool with 2 spares
      When an idle pod <dies>
      Then that pod goes away
      And the pool has 2 spare sandboxes
      And the cluster has 2 sandboxes

      Examples:
        | dies       |
        | is deleted |
        | fails      |

    @id:ka-set-unready-member
    Scenario: A set keeps a member whose pod turns unready, and does not count it as available
      Given a pool with 2 spares
      When an idle pod turns unready
      Then that pod is never deleted
      And the pool has the fields
        | status.replicas          | 2 |
        | status.availableReplicas | 1 |

  Rule: A deleted set takes its members with it, and no claimed sandbox

    @id:ka-set-deleted
    Scenario: A claimed sandbox outlives its set, and the members do not
      Given a pool with 2 spares
      And claim "a" is ready
      When the pool is deleted
      Then the cluster has 1 sandbox
      And claim "a" becomes ready

  Rule: What an earlier set has left does not stop a new one

    @id:ka-set-orphans @feature:resilience
    Scenario: A set fills though an earlier set of its name has left orphans
      Given a pool with 2 spares
      And the pool is deleted
        | propagation | Orphan |
      And the pool goes away
      When a pool is created
        | spares | 1 |
      Then the pool has 1 spare sandbox
