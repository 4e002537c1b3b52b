@api:agent-sandbox @feature:upgrade
Feature: Members, reservations and children across an upgrade
  The old build leaves hashes, annotations and children. The new build must take them for its own.

  Rule: An upgrade makes no member stale

    @id:as-upgrade-recreate
    Scenario: Under Recreate, an upgrade replaces no member of a pool whose template is unchanged
      Given a pool with 2 ready members
        | update strategy | Recreate |
      When the controller is upgraded
      Then every idle pod is never deleted
      And the pool has 2 ready members

  Rule: A half-finished adoption is completed

    @id:as-upgrade-during-reservation
    Scenario: A claim that has only reserved a member before an upgrade starts warm after it
      Given a pool with 2 ready members
      When the controller is upgraded just after the next write to reserve a member
      And claim "a" is created
      Then claim "a" starts warm
      And the pool has 2 ready members
      And the cluster has 3 sandboxes

  Rule: The new build maintains what the old build made

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/1124
    @id:as-upgrade-labels
    Scenario: A claim's pod follows edits of its labels after an upgrade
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
    Scenario: A sandbox that was suspended before an upgrade resumes with its service and volume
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
