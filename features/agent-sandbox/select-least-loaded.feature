@api:agent-sandbox @feature:select-least-loaded
Feature: Selection by least load
  Members are ranked: ready first, then scheduled, then by the fewest sandboxes in use on their node, then
  the oldest. A sandbox is in use if it is in the claim's namespace and in no pool. In each scenario the
  later rules favour another member. Refills stay unscheduled, so they never compete.
  https://github.com/kubernetes-sigs/agent-sandbox/pull/878

  Rule: A ready member comes first, whatever the load

    @id:as-least-ready
    Scenario: The ready member is newer, and on the busier node
      Given a pool with 0 ready members
      And new pods start on node b
      And sandbox "busy" is ready
      And the pool gains sandbox "unready", unready on node a
      And the pool gains sandbox "ready", ready on node b
      When claim "a" is created
      Then claim "a" gets sandbox "ready"

  Rule: Of unready members, a scheduled one comes first

    @id:as-least-scheduled
    Scenario: The scheduled member is newer, and on a busy node
      Given a pool with 0 ready members
      And sandbox "busy" is ready
      And the pool gains sandbox "unscheduled", unscheduled
      And the pool gains sandbox "scheduled", unready on node a
      When claim "a" is created
      Then claim "a" gets sandbox "scheduled"

  Rule: The node with the fewest sandboxes in use comes first

    @id:as-least-node
    Scenario Outline: A <kind> is in use on the node with the older members
      Given a pool with 0 ready members
      And <kind> "busy" is ready
      And the pool gains sandbox "a1", ready on node a
      And the pool gains sandbox "a2", ready on node a
      And the pool gains sandbox "b1", ready on node b
      When claim "a" is created
      Then claim "a" gets sandbox "b1"

      Examples:
        | kind    |
        | claim   |
        | sandbox |

    @id:as-least-spread
    Scenario: Each adoption adds to the load of its node
      Given a pool with 0 ready members
      And the pool gains sandbox "a1", ready on node a
      And the pool gains sandbox "a2", ready on node a
      And the pool gains sandbox "b1", ready on node b
      When claim "a" is created
      Then claim "a" gets sandbox "a1"
      When claim "b" is created
      Then claim "b" gets sandbox "b1"

    @id:as-least-idle-is-no-load
    Scenario: Members of any pool are no load
      Given a pool with 0 ready members
      And pool "second" with 2 ready members
      And the pool gains sandbox "a1", ready on node a
      And the pool gains sandbox "b1", ready on node b
      When claim "a" is created
      Then claim "a" gets sandbox "a1"

    @id:as-least-other-namespace
    Scenario: Sandboxes of another namespace are no load
      Given a pool with 0 ready members
      And sandbox "other/busy" is ready
      And the pool gains sandbox "a1", ready on node a
      And the pool gains sandbox "b1", ready on node b
      When claim "a" is created
      Then claim "a" gets sandbox "a1"

  Rule: Among equals, the oldest comes first

    # Neither the order of the names nor that of turning ready is the order of age.
    @id:as-least-oldest
    Scenario: Three ready members share a node
      Given a pool with 3 ready members
      And the controller stops
      And sandbox "m1" is restored from a backup under the name "old"
      And sandbox "m2" is restored from a backup under the name "younger"
      And sandbox "m3" is restored from a backup under the name "newest"
      And new pods stay pending
      And the controller starts
      And the pod of sandbox "younger" is ready on node a
      And the pod of sandbox "old" is ready on node a
      And the pod of sandbox "newest" is ready on node a
      And the pool has 3 ready members
      And the pool has taken note
      When claim "a" is created
      Then claim "a" gets sandbox "old"
      When claim "b" is created
      Then claim "b" gets sandbox "younger"
