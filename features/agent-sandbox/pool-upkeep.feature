@api:agent-sandbox
Feature: The upkeep of a pool
  A pool comes to its size and its template from any state, and through any failed write.

  Rule: A pool follows every edit of its size

    @id:as-pool-resized
    Scenario: A pool grows from no members to twelve, and shrinks to one when its size is removed
      Given a pool with 0 ready members
      When the pool is changed
        | replicas | 12 |
      Then the pool has 12 ready members
      When the pool is changed
        | spec.replicas | (absent) |
      Then the pool has 1 ready member
      And the pool reports
        | replicas | 1 |

  Rule: A failed write does not stall a pool

    @id:as-pool-refused-writes
    Scenario: A pool grows and shrinks to its size though creates, deletes and status writes are refused
      Given a pool with 0 ready members
      When write 3 to create a sandbox is refused with 500
      And the next 2 writes to update pool status are refused with 500
      And the pool is changed
        | replicas | 5 |
      Then the pool reports
        | ready replicas | 5 |
      When the next 2 writes to delete a sandbox are refused with 500
      And the pool is changed
        | replicas | 1 |
      Then the pool has 1 ready member

    @id:as-pool-deleted-twice
    Scenario: A pool still grows after someone else deleted the member that it was deleting
      Given a pool with 1 ready member
      When the next write to delete a sandbox is held back
      And the pool is changed
        | replicas | 0 |
      And the fault fires
      And sandbox "m1" is deleted
      And the faults stop
      And the pool is changed
        | replicas | 2 |
      Then the pool has 2 ready members

  Rule: A pool deletes its surplus once

    @id:as-pool-stale-shrink @feature:resilience
    Scenario: A shrinking pool that does not see its own deletes gives up no more than its surplus
      Given a pool with 4 ready members
      When the controller's watch of sandboxes is held back
      And the pool is changed
        | replicas | 2 |
      And the controller has had time to act
      And the pool is touched
      Then the pool never has fewer than 2 members
      When the faults stop
      Then the pool has 2 ready members

  Rule: A pool counts the sandboxes that it controls and that are staying

    @id:as-pool-member-leaving
    Scenario: A pool does not count a deleted member that a finalizer holds, and replaces it
      Given a pool with 2 ready members
      And sandbox "m1" is changed
        | metadata.finalizers[+] | example.com/someone-else |
      When sandbox "m1" is deleted
      Then the pool reports
        | replicas       | 1 |
        | ready replicas | 1 |
      When sandbox "m1" is changed
        | metadata.finalizers | (absent) |
      Then the pool has 2 ready members

    @id:as-pool-member-taken
    Scenario: A pool replaces a member that has gone to someone else, and does not delete it
      Given a pool with 1 ready member
      When sandbox "m1" belongs to someone else
      Then the pool has 1 ready member
      When the pool is changed
        | replicas | 0 |
      Then the pool owns 0 sandboxes
      And sandbox "m1" becomes ready

  Rule: A pool takes in ownerless members only if they match its template

    @id:as-pool-orphans-return
    Scenario: A pool that is made again takes back its orphaned members, but not one that was altered
      Given a pool with 2 ready members
      When the controller stops
      And the pool is deleted
        | propagation | Orphan |
      Then the pool goes away
      When sandbox "m2" is changed
        | image | sandbox.invalid/other:2 |
      And a pool is created
        | replicas | 2 |
      And the next write to sandbox "m1" is refused with 500
      And the controller starts
      Then sandbox "m1" is a member of the pool
      And sandbox "m2" goes away
      And the pool has 2 ready members
      When claim "a" is created
      Then claim "a" starts warm

  Rule: Under Recreate, a member is stale if its pod spec, volumes or service differ from the template's

    @id:as-update-volumes
    Scenario: Under Recreate, a pool's members follow a volume that is added, enlarged and removed
      Given a pool with 1 ready member
        | update strategy | Recreate |
      When the template is changed
        | volume | data |
      Then every sandbox of the pool has the fields
        | spec.volumeClaimTemplates[0].metadata.name | data |
      When the template is changed
        | spec.volumeClaimTemplates[0].spec.resources.requests.storage | 2Mi |
      Then every sandbox of the pool has the fields
        | spec.volumeClaimTemplates[0].spec.resources.requests.storage | 2Mi |
      When the template is changed
        | spec.volumeClaimTemplates | (absent) |
      Then every sandbox of the pool has the fields
        | spec.volumeClaimTemplates | [] |

    @id:as-update-service
    Scenario: Under Recreate, a pool's members follow a template that comes to ask for a service
      Given a pool with 2 ready members
      And pool "second" with 1 ready member
        | update strategy | Recreate |
      When the template is changed
        | service | true |
      Then pool "second" has 1 ready member
        | spec.service | true |
      When the next 2 writes to delete a sandbox are refused with 500
      And the pool is changed
        | update strategy | Recreate |
      Then the pool has 2 ready members
        | spec.service | true |

    @id:as-update-metadata-only
    Scenario: Under Recreate, a claim gets the old member if only the template's metadata has changed
      Given a template is created
        | volume | data |
      And a pool with 1 ready member
        | update strategy | Recreate |
      When the template is changed
        | annotations                                  | note=hello   |
        | spec.volumeClaimTemplates[0].metadata.labels | {tier: gold} |
      And the controller has had time to act
      And claim "a" is created
      Then claim "a" gets sandbox "m1"
      And the pod of claim "a" has the fields
        | metadata.annotations.note | hello |
