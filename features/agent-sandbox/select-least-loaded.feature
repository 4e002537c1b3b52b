@api:agent-sandbox @feature:select-least-loaded
Feature: Selection by least load
  Members are ranked: ready first, then scheduled, then by the fewest sandboxes in use on their node, then
  the oldest. A sandbox is in use if it is in the claim's namespace and in no pool. In each scenario the
  later rules favour another member. Refills stay unscheduled, so they never compete.
  https://github.com/kubernetes-sigs/agent-sandbox/pull/878

  Rule: A ready member comes first, whatever the load

    @id:as-least-ready @slow
    Scenario: Least-loaded selection takes ready members first, even on the busiest node
      Given a pool with 0 ready members
      And new pods start on node b
      And sandbox "busy" is ready
      And the pool gains 3 members called "unready", unready on node a
      And the pool gains 1 member called "unready", unready on node b
      And the pool gains 9 members called "ready", ready on node b
      And the pool gains 1 member called "ready", ready on node c
      And the pool gains 1 member called "unready", unready on node c
      When 10 claims are created one after another
      Then those claims get members called "ready"

  Rule: Of unready members, a scheduled one comes first

    @id:as-least-scheduled @slow
    Scenario: Least-loaded selection takes scheduled members before unscheduled, even on a busy node
      Given a pool with 0 ready members
      And sandbox "busy" is ready
      And the pool gains 3 members called "unscheduled", unscheduled
      And the pool gains 10 members called "scheduled", unready on node a
      And the pool gains 2 members called "unscheduled", unscheduled
      When 10 claims are created one after another
      Then those claims get members called "scheduled"

  Rule: The node with the fewest sandboxes in use comes first

    @id:as-least-node
    Scenario Outline: Least-loaded selection avoids a node with ten <kinds> in use until the loads are level
      Given a pool with 0 ready members
      And 10 <kinds> are created at once
      And the cluster has 10 sandboxes, all ready
      And the pool gains 4 members called "crowded", ready on node a
      And the pool gains 11 members called "quiet", ready on node b
      And the pool gains 3 members called "crowded", ready on node a
      When 10 claims are created one after another
      Then those claims get members called "quiet"
      # The loads are level now, so age decides.
      When claim "last" is created
      Then claim "last" gets a sandbox on node a

      Examples:
        | kind    | kinds     |
        | claim   | claims    |
        | sandbox | sandboxes |

    @id:as-least-spread
    Scenario: Least-loaded selection spreads claims, since each adoption adds to its node's load
      Given a pool with 0 ready members
      And the pool gains 4 members called "on a", ready on node a
      And the pool gains 7 members called "on c", ready on node c
      And the pool gains 5 members called "on b", ready on node b
      When 12 claims are created one after another
      Then those claims get members called "on a, on c, on b"

    @id:as-least-idle-is-no-load
    Scenario: Least-loaded selection does not count another pool's idle members as load
      Given a pool with 0 ready members
      And pool "second" with 2 ready members
      And the pool gains 4 members called "on a", ready on node a
      And the pool gains 7 members called "on c", ready on node c
      And the pool gains 5 members called "on b", ready on node b
      When 12 claims are created one after another
      Then those claims get members called "on a, on c, on b"

    @id:as-least-other-namespace
    Scenario: Least-loaded selection does not count another namespace's sandboxes as load
      Given a pool with 0 ready members
      And sandbox "other/busy" is ready
      And the pool gains 4 members called "on a", ready on node a
      And the pool gains 7 members called "on c", ready on node c
      And the pool gains 5 members called "on b", ready on node b
      When 12 claims are created one after another
      Then those claims get members called "on a, on c, on b"

  Rule: Among equals, the oldest comes first

    # Neither the order of turning ready nor that in which the controller meets them is the order of age.
    @id:as-least-oldest
    Scenario: Least-loaded selection takes the oldest of the ready members that share a node
      Given a pool with 0 ready members
      And the pool gains 4 members called "old", ready on node a
      And the pool gains 3 members called "old", unready on node a
      And the pool gains 7 members called "young", ready on node a
      And the controller restarts
      And the controller has had time to act
      And the waiting pods become ready
      And new pods stay pending
      And the pool has 14 ready members
      And the pool has taken note
      When 7 claims are created one after another
      Then those claims get members called "old"
