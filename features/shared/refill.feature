@api:*
Feature: Refill
  A pool keeps a number of spare <spares> warm, whatever becomes of the last ones.

  Rule: A pool makes up for each spare that it loses

    @id:pool-refills
    Scenario: A pool refills after one spare <spare> is granted, and again after all of them are
      Given a pool with 2 spares
      When <holder> "a" is created
      Then every <holder> is served, at least 1 from the pool
      And the pool has 2 spare <spares>
      When 2 <holders> are created at once
      Then every <holder> is served, at least 3 from the pool
      And the pool has 2 spare <spares>

    @id:pool-refills-after-deletion
    Scenario: A pool replaces a spare <spare> that is deleted
      Given a pool with 2 spares
      When any <spare> of the pool is deleted
      Then that pod goes away
      And the pool has 2 spare <spares>
