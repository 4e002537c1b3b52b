@api:opensandbox @feature:resilience
Feature: Deletes that arrive late
  A request can be slow on its way. Without a precondition, a delete takes whatever has the name by then.

  Rule: A delete takes only the object that it was meant for

    @id:late-delete-spares-namesake
    Scenario: An expired sandbox is replaced under its name while the controller's delete is on its way
      Given the next write to delete a sandbox is held back
      And direct sandbox "a" asks for 0 pods
        | expires | 60 seconds ago |
      And the fault fires
      And sandbox "a" is deleted
      And sandbox "a" goes away
      When direct sandbox "a" asks for 1 pod
      And the faults stop
      Then sandbox "a" becomes ready with 1 pod
