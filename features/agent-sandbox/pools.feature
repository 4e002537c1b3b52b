@api:agent-sandbox
Feature: Warm pools
  A pool keeps a number of whole sandboxes, its members, ready for claims.

  Rule: A pool keeps as many members as it asks for

    @id:as-pool-fill
    Scenario: A new pool fills with ready members, and reports a selector for their pods alone
      Given a template is created
      When a pool is created
        | replicas | 3 |
      Then the pool has 3 ready members
      And the selector that the pool reports matches its pods alone

    @id:as-pool-before-template
    Scenario: A pool that is created before its template fills once that exists
      Given a pool is created
        | replicas | 1 |
      When a template is created
      Then the pool has 1 ready member

    @id:as-pool-orphan
    Scenario: A pool's member that loses its owner reference is not left lying about
      Given a pool with 1 ready member
      When sandbox "m1" is changed
        | metadata.ownerReferences | (absent) |
      Then the pool has 1 ready member
      And the cluster has 1 sandbox

  Rule: A pool never has more members than it asks for

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/1266
    @id:as-pool-terminating
    Scenario: A pool does not exceed its size while a deleted member is slow to go
      Given a pool with 1 ready member
      And sandbox "m1" is changed
        | metadata.finalizers[+] | example.com/someone-else |
      When sandbox "m1" is deleted
      Then the pool never has more than 1 member

  Rule: A pool that shrinks gives up its least useful members

    @id:as-pool-shrink-unready
    Scenario: A shrinking pool gives up unready members before ready ones, whatever their age
      Given a pool with 0 ready members
      And the pool gains 4 members called "ready", ready on node a
      And the pool gains 7 members called "unready", unready on node a
      And the pool gains 3 members called "ready", ready on node a
      When the pool is changed
        | replicas | 7 |
      Then the pool has 7 ready members
      And the cluster has 7 sandboxes

    @id:as-pool-shrink-newest
    Scenario: A shrinking pool gives up its newest ready members, whenever they turned ready
      Given a pool with 0 ready members
      And the pool gains 4 members called "old", ready on node a
      And the pool gains 3 members called "old", unready on node a
      And we note every pod of the pool
      And the pool gains 7 members called "new", ready on node a
      And the waiting pods become ready
      And the pool has 14 ready members
      And the pool has taken note
      When the pool is changed
        | replicas | 7 |
      Then the pool has 7 ready members
      And the cluster has 7 sandboxes
      And those pods are never deleted

  Rule: A pool reports its members, and how many are ready

    @id:as-pool-status
    Scenario: A pool's count of ready members drops when one turns unready
      Given a pool with 2 ready members
      When the pod of sandbox "m1" turns unready
      Then the pool reports
        | replicas       | 2 |
        | ready replicas | 1 |
      And the pool has the fields
        | status.observedGeneration | (same as metadata.generation) |

    @id:as-pool-refill-claimed
    Scenario: A pool replaces a claimed member, whose pod leaves the pool's selector
      Given a pool with 2 ready members
      When claim "a" is created
      Then claim "a" becomes ready
      And the pool has 2 ready members
      And the selector that the pool reports matches its pods alone

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/807
    @id:as-pool-status-zero
    Scenario: A pool that is scaled to zero deletes its members, and reports none
      Given a pool with 2 ready members
      When the pool is changed
        | replicas | 0 |
      Then the cluster has 0 sandboxes
      And the pool reports
        | replicas       | 0 |
        | ready replicas | 0 |

    @id:as-pool-status-refused-creates @feature:resilience
    Scenario: A pool's counts drop for a claimed member while no other can be created
      Given a pool with 2 ready members
      When every write to create a sandbox is refused with 500
      And claim "a" is created
      Then the pool reports
        | replicas       | 1 |
        | ready replicas | 1 |
