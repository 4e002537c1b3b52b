@api:opensandbox @feature:resilience
Feature: Deletes that arrive late
  A request can be slow on its way. Without a precondition, a delete takes whatever has the name by then.

  Rule: A delete takes only the object that it was meant for

    @id:late-delete-spares-namesake
    Scenario: A slow delete of an expired sandbox spares a new sandbox of the same name
      Given the next write to delete a sandbox is held back
      And direct sandbox "a" asks for 0 pods
        | expires | 60 seconds ago |
      And the fault fires
      And sandbox "a" is deleted
      And sandbox "a" goes away
      When direct sandbox "a" asks for 1 pod
      And the faults stop
      Then sandbox "a" becomes ready with 1 pod
