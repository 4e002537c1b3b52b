@api:agent-sandbox
Feature: Pool updates
  The update strategy says what becomes of members once their template has changed.

  Rule: Under OnReplenish, only new members follow the template

    @id:as-update-on-replenish
    Scenario: Under OnReplenish, a new image leaves the old member to be claimed, and reaches the next
      Given a pool with 1 ready member
      When the template is changed
        | image | sandbox.invalid/main:2 |
      And the controller has had time to act
      And claim "a" is created
      Then claim "a" gets sandbox "m1"
      And every pod of the pool has the fields
        | spec.containers[0].image | sandbox.invalid/main:2 |

  Rule: Under Recreate, stale members are replaced

    @id:as-update-recreate
    Scenario: Under Recreate, a new image replaces a pool's members and spares a claimed pod
      Given a pool with 2 ready members
        | update strategy | Recreate |
      And claim "a" is ready
      And we note the pod of claim "a"
      When the template is changed
        | image | sandbox.invalid/main:2 |
      Then every pod of the pool has the fields
        | spec.containers[0].image | sandbox.invalid/main:2 |
      And the pool has 2 ready members
      And claim "a" becomes ready on that pod

    @id:as-update-other-template
    Scenario: Under Recreate, a pool that names another template replaces its member
      Given a pool with 1 ready member
        | update strategy | Recreate |
      And template "next" is created
      When the pool is changed
        | template | next |
      Then sandbox "m1" goes away
      And the network policy of template "next" selects the pods of the pool

    @id:as-update-labels-only
    Scenario: Under Recreate, a new label in the template replaces no member
      Given a pool with 1 ready member
        | update strategy | Recreate |
      When the template is changed
        | labels | team=blue |
      Then sandbox "m1" is never deleted

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/1078
    @id:as-update-stale-not-adopted
    Scenario: Under Recreate, a claim gets the new image though a stale member is still there
      Given a pool with 1 ready member
        | update strategy | Recreate |
      # Or a replacement could be picked by luck.
      And new pods stay pending
      When every write to delete a sandbox is refused with 500
      And the template is changed
        | image | sandbox.invalid/main:2 |
      And the fault fires
      And claim "a" is created
      Then the pod of claim "a" has the fields
        | spec.containers[0].image | sandbox.invalid/main:2 |
