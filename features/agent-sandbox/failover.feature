@api:agent-sandbox @feature:failover
Feature: Writes from a leader that has been replaced
  No election can stop a write that is already on its way. It must name the version that it was decided on.

  Rule: A late write does not undo the new leader's adoption

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/1277
    @id:as-failover-late-adoption
    Scenario: A replaced leader's late adoption does not take a member from the claim that has it now
      Given a pool with 1 ready member
      When the leader is frozen just before the next write to adopt a member
      And claim "a" is created
      And the fault fires
      And claim "a" is deleted
      And claim "b" is created
      Then the standby takes over
      And claim "b" gets sandbox "m1"
      When the old leader comes back
      Then claim "b" keeps sandbox "m1"

    @id:as-failover-late-delete
    Scenario: A replaced leader's late delete spares a surplus member that a claim has by now
      Given a pool with 1 ready member
      When the leader is frozen just before the next write to delete a sandbox
      And the pool is changed
        | replicas | 0 |
      And the fault fires
      And the pool is changed
        | replicas | 1 |
      And claim "a" is created
      Then the standby takes over
      And claim "a" gets sandbox "m1"
      When the old leader comes back
      Then claim "a" keeps sandbox "m1"
