@api:opensandbox @feature:failover
Feature: A grant from a leader that has been replaced
  No election can stop a write that is already on its way. It must name the version that it was decided on.

  Rule: A late grant does not undo the new leader's

    @id:failover-late-grant
    Scenario: A replaced leader's late grant does not overwrite the new leader's
      Given a pool with 1 ready pod
      When the leader is frozen just before the next write to publish a grant
      And sandbox "a" asks for 1 pod
      And the fault fires
      And an idle pod vanishes
      Then the standby takes over
      And sandbox "a" becomes ready with 1 pod
      When the old leader comes back
      Then sandbox "a" keeps the pod of sandbox "a"
