@api:*
Feature: One holder for each pod
  However their requests overlap, a pod serves one <holder>.

  Rule: Competing <holders> each get a pod of their own

    # Holding the first grant back forces the overlap, which a crowd would leave to chance.
    @id:grant-overlap
    Scenario: A <holder> that asks while the only spare is being granted gets a pod of its own
      Given a pool with 1 spare
      And new pods stay pending
      When the next write to <grant> is held back
      And <holder> "a" is created
      And the fault fires
      And <holder> "b" is created
      And the controller has had time to act
      And the faults stop
      Then no <holder> ever shares a pod, or loses one once it is ready
      When the waiting pods become ready
      Then every <holder> is served, at least 1 from the pool
