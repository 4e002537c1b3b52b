@api:agent-sandbox @feature:resilience
Feature: Deletes that arrive late
  A request can be slow on its way. Without a precondition, a delete takes whatever has the name by then.

  Rule: A delete takes only the object that it was meant for

    @id:as-late-delete-spares-namesake
    Scenario Outline: A slow delete of an expired <kind> spares a new <kind> of the same name
      Given a pool with 0 ready members
      And the next write to delete a <kind> is held back
      And <kind> "a" is created
        | shutdown        | 60 seconds ago |
        | shutdown policy | Delete         |
      And the fault fires
      And <kind> "a" is deleted
      And <kind> "a" goes away
      When <kind> "a" is created
      And the faults stop
      Then <kind> "a" becomes ready

      Examples:
        | kind    |
        | sandbox |
        | claim   |
