@api:kruise-agents
Feature: Scale-down
  A claim cannot shrink, but a set can. It must then take no sandbox from a claim, and leave none that is of no use.

  Rule: A set that shrinks gives up its least useful members

    @id:ka-shrink-unready-first
    Scenario: A shrinking set drops its unready members, older and newer alike, and keeps the available ones
      Given a pool with 4 spares
      And we note every idle pod
      And new pods are younger than those pods
      And the pool is changed
        | spares | 11 |
      And the pool has 11 spare sandboxes
      And those pods turn unready
      And new pods are younger than every idle pod
      And new pods stay pending
      And the pool is changed
        | spares | 14 |
      And the pool has the fields
        | status.replicas          | 14 |
        | status.availableReplicas | 7  |
      When the pool is changed
        | spares | 7 |
      Then the pool has 7 spare sandboxes
      And the pool never has fewer than 7 available members

  Rule: A set never deletes a sandbox that a claim has taken

    @id:ka-shrink-stale
    Scenario: A set that shrinks on a stale cache spares the member that a claim has just taken
      Given a pool with 1 spare
      When the controller's watch of sandboxes is held back
      And claim "a" is created
      And "s" stands for the sandbox of claim "a"
      And the pool is changed
        | spares | 0 |
      And the controller has had time to act
      And the faults stop
      Then sandbox "s" is never deleted

    @id:ka-shrink-late-delete
    Scenario: A claim gets no member that a shrinking set is about to delete
      Given a pool with 1 spare
      When the next write to delete a sandbox is held back
      And the pool is changed
        | spares | 0 |
      And the fault fires
      And claim "a" is created
      And the controller has had time to act
      And the faults stop
      Then claim "a" becomes ready
      And the cluster has 1 sandbox

  Rule: A scale-down that is called off leaves every member claimable

    # https://github.com/openkruise/agents/issues/410
    @id:ka-shrink-called-off @feature:resilience
    Scenario: A set whose delete was refused, and which grows again, still serves a claim from its stock
      Given a pool with 1 spare
      When every write to delete a sandbox is refused with 500
      And the pool is changed
        | spares | 0 |
      And the fault fires
      And the pool is changed
        | spares | 1 |
      And the controller has seen the change to the pool
      And the faults stop
      And claim "a" is created
        | spec.createOnNoStock | false |
      Then claim "a" becomes ready
