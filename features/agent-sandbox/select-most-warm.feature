@api:agent-sandbox @feature:select-most-warm
Feature: Selection by most members
  A claim gets a ready member from the node that holds the most members of its pool, so that the pool stays
  spread out. A member without an address is not handed out. Refills stay unscheduled, so they never compete.
  https://github.com/kubernetes-sigs/agent-sandbox/pull/939

  Background:
    Given a pool with 0 ready members

  Rule: The node with the most members of the pool comes first

    @id:as-most-node
    Scenario: Most-warm selection draws on the node with the most members, even if that node is busy
      Given new pods start on node b
      And sandbox "busy" is ready
      And the pool gains 5 members called "few", ready on node a
      And the pool gains 17 members called "many", ready on node b
      And the pool gains 5 members called "few", ready on node c
      When 12 claims are created one after another
      Then those claims get members called "many"
      # The nodes are level now, so one more member tips the scale.
      Given the pool gains sandbox "extra", ready on node c
      When claim "last" is created
      Then claim "last" gets a sandbox on node c

    @id:as-most-other-pool
    Scenario: Most-warm selection does not count another pool's members towards a node
      Given pool "second" with 3 ready members
      And the pool gains 5 members called "few", ready on node a
      And the pool gains 17 members called "many", ready on node b
      And the pool gains 5 members called "few", ready on node c
      When 12 claims are created one after another
      Then those claims get members called "many"
      # The nodes are level now, so one more member tips the scale.
      Given the pool gains sandbox "extra", ready on node c
      When claim "last" is created
      Then claim "last" gets a sandbox on node c

  Rule: Without a ready member, one with an address will do

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/683
    @id:as-most-unready @slow
    Scenario: Most-warm selection takes unready members with an address before those without one
      Given the pool gains sandbox "pending", pending on node a
      And the pool gains sandbox "waiting", pending on node a
      # Some controllers report a node only along with other news. An edit makes sure that they do.
      And sandbox "pending" is changed
        | annotations | note=edited |
      And sandbox "waiting" is changed
        | annotations | note=edited |
      And the pool gains 2 members called "pending", pending on node b
      And the pool gains 9 members called "running", unready on node b
      And the pool gains 1 member called "running", unready on node c
      And the pool gains 1 member called "pending", pending on node c
      When 10 claims are created one after another
      Then those claims get members called "running"

  Rule: A member without an address stays in the pool

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/683
    @id:as-most-no-address
    Scenario: Most-warm selection starts a claim cold sooner than take a member without an address
      Given the pool gains sandbox "pending", pending on node a
      When claim "a" is created
      Then claim "a" starts cold
      And sandbox "pending" is a member of the pool
