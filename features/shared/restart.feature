@api:*
Feature: Controller restart
  All that a controller needs to know is in the API, so it can be killed at any time.

  Rule: Grants and spares survive a restart

    @id:restart-keeps-pods
    Scenario: A restarted controller serves the <holders> that came meanwhile, and grants no held pod
      Given a pool with 2 spares
      And <holder> "a" is created
      And every <holder> is served, at least 1 from the pool
      And the pool has 2 spare <spares>
      # So the only other ready pod is one that is held.
      And new pods stay pending
      When the controller stops
      And 3 <holders> are created at once
      And the controller starts
      And the controller has had time to act
      And the waiting pods become ready
      Then no <holder> ever shares a pod, or loses one once it is ready
      And every <holder> is served, at least 3 from the pool

    @id:restart-after-grant
    Scenario: A controller that is killed just after a grant does not grant that pod again
      Given a pool with 2 spares
      And new pods stay pending
      When the controller is killed just after the next write to <grant>
      And <holder> "a" is created
      And the fault fires
      And <holder> "b" is created
      Then every <holder> is served, at least 2 from the pool
      # Whichever ready pod it could be granted is held.
      When <holder> "c" is created
      Then no <holder> ever shares a pod, or loses one once it is ready
      When the waiting pods become ready
      Then every <holder> is served, at least 2 from the pool
      And the pool has 2 spare <spares>
      And the cluster has 5 pods
