@api:* @feature:resilience
Feature: Stale caches
  Watches lag, break and expire. A correct controller comes to the same end.

  Rule: A broken watch loses nothing

    @id:watch-cut
    Scenario: A new <holder> is served though the controller's watch of <holders> was cut
      Given a pool with 1 spare
      When the controller's watch of <holders> is cut
      And <holder> "a" is created
      Then every <holder> is served, at least 1 from the pool

    @id:watch-expired
    Scenario: A pool replaces a spare pod whose deletion fell into a gap in the watch
      Given a pool with 1 spare
      When the controller's watch of pods is held back
      And an idle pod vanishes
      And the fault fires
      And the controller's watch of pods expires
      And the faults stop
      Then the pool has 1 spare <spare>

  Rule: A stale cache causes no second write

    # https://github.com/kubernetes-sigs/agent-sandbox/issues/1215
    @id:stale-spares
    Scenario: A pool that does not see the <spares> it has created makes no more than it needs
      Given a pool with 1 spare
      When the controller's watch of <spares> is held back
      And the pool is changed
        | spares | 3 |
      And the controller has had time to act
      And the pool is touched
      Then the pool never owns more than 3 <spares>
      When the faults stop
      Then the pool has 3 spare <spares>

    @id:stale-grants
    Scenario: No pod goes to two <holders> while the controller's watch of <spares> lags
      Given a pool with 2 spares
      When the controller's watch of <spares> is held back
      And <holder> "a" is created
      And the controller has had time to act
      And <holder> "b" is created
      And the controller has had time to act
      # Whichever spare the cache offers now is taken.
      And <holder> "c" is created
      And the controller has had time to act
      And the faults stop
      Then no <holder> ever shares a pod, or loses one once it is ready
      And every <holder> is served, at least 2 from the pool
