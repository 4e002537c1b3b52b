@api:agent-sandbox @feature:upgrade
Feature: Members, reservations and children across an upgrade
  The old build leaves hashes, annotations and children. The new build must take them for its own.
  https://github.com/kubernetes-sigs/agent-sandbox/pull/1124

  Rule: An upgrade makes no member stale

    @id:as-upgrade-recreate
    Scenario: The pool replaces stale members at once, and its template has not changed
      Given a pool with 2 ready members
        | update strategy | Recreate |
      When the controller is upgraded
      Then every idle pod is never deleted
      And the pool has 2 ready members

  Rule: A half-finished adoption is completed

    @id:as-upgrade-during-reservation
    Scenario: The old build has reserved a member, and not yet adopted it
      Given a pool with 2 ready members
      When the controller is upgraded just after the next write to reserve a member
      And claim "a" is created
      Then claim "a" starts warm
      And the pool has 2 ready members
      And the cluster has 3 sandboxes

  Rule: The new build maintains what the old build made

    @id:as-upgrade-labels
    Scenario: A claim's pod labels are edited after the upgrade
      Given a pool with 1 ready member
      And claim "a" is ready
        | labels | sandbox.users.io/user=ada |
      When the controller is upgraded
      And claim "a" is changed
        | labels | sandbox.users.io/user-, sandbox.users.io/team=blue |
      Then the pod of claim "a" has the fields
        | metadata.labels["sandbox.users.io/user"] | (absent) |
        | metadata.labels["sandbox.users.io/team"] | blue     |
      And no claim ever shares a pod, or loses one once it is ready

    @id:as-upgrade-suspended
    Scenario: A suspended sandbox with a service and a volume is resumed after the upgrade
      Given sandbox "a" is ready
        | service | true |
        | volume  | data |
      And sandbox "a" is changed
        | mode | Suspended |
      And the cluster has 0 pods
      When the controller is upgraded
      And sandbox "a" is changed
        | mode | Running |
      Then sandbox "a" becomes ready
      And the pod of sandbox "a" uses its own volume "data"
      And sandbox "a" has a headless service for its pod alone
      And the cluster has 1 volume
