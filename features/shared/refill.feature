@api:*
Feature: Refill
  A pool keeps a number of spare <spares> warm, whatever becomes of the last ones.

  Rule: A pool makes up for each spare that it loses

    @id:pool-refills
    Scenario: One spare <spare> is granted, and then all of them
      Given a pool with 2 spares
      When <holder> "a" is created
      Then every <holder> is served, at least 1 from the pool
      And the pool has 2 spare <spares>
      When 2 <holders> are created at once
      Then every <holder> is served, at least 3 from the pool
      And the pool has 2 spare <spares>

    @id:pool-refills-after-deletion
    Scenario: A spare <spare> is deleted
      Given a pool with 2 spares
      When any <spare> of the pool is deleted
      Then that pod goes away
      And the pool has 2 spare <spares>
