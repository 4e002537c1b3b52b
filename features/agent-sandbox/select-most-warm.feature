@api:agent-sandbox @feature:select-most-warm
Feature: Selection by most members
  A claim gets a ready member from the node that holds the most members of its pool, so that the pool stays
  spread out. A member without an address is not handed out. Refills stay unscheduled, so they never compete.
  https://github.com/kubernetes-sigs/agent-sandbox/pull/939
  https://github.com/kubernetes-sigs/agent-sandbox/pull/683

  Background:
    Given a pool with 0 ready members

  Rule: The node with the most members of the pool comes first

    @id:as-most-node
    Scenario: That node is the busier one, and its members are newer
      Given sandbox "busy" is ready
      And the pool gains sandbox "b1", ready on node b
      And the pool gains sandbox "a1", ready on node a
      And the pool gains sandbox "a2", ready on node a
      When claim "a" is created
      Then claim "a" gets a sandbox on node a

    @id:as-most-other-pool
    Scenario: Members of another pool do not count
      Given pool "second" with 3 ready members
      And the pool gains sandbox "a1", ready on node a
      And the pool gains sandbox "b1", ready on node b
      And the pool gains sandbox "b2", ready on node b
      When claim "a" is created
      Then claim "a" gets a sandbox on node b

  Rule: Without a ready member, one with an address will do

    @id:as-most-unready
    Scenario: The older member has no address yet
      Given the pool gains sandbox "pending", pending on node a
      And the pool gains sandbox "running", unready on node b
      When claim "a" is created
      Then claim "a" gets sandbox "running"

  Rule: A member without an address stays in the pool

    @id:as-most-no-address
    Scenario: No member has one
      Given the pool gains sandbox "pending", pending on node a
      When claim "a" is created
      Then claim "a" starts cold
      And sandbox "pending" is a member of the pool
