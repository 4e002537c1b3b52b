@api:*
Feature: One holder for each pod
  However many ask at once, a pod serves one <holder>.

  Rule: Competing <holders> each get a pod of their own

    @id:grant-race
    Scenario: Eight <holders> meet three spare <spares>
      Given a pool that keeps 3 pods warm
      When 8 <holders> ask for a pod each
      Then no <holder> ever shares a pod, or loses one once it is ready
      And every <holder> is served, at least 3 from the pool
