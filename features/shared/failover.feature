@api:*
Feature: Failover
  Two replicas run with leader election on. The first to start leads, and the other stands by.

  Rule: While the leader is well, it alone works

    @id:failover-standby @feature:failover
    Scenario: A pool is filled, and <holders> come and go
      Given a pool with 2 spares
      When 3 <holders> are created at once
      And <holder> "a" is created
      And the controller has had time to act
      And <holder> "a" is deleted
      Then every <holder> is served, at least 1 from the pool
      And the standby never takes over
      And the standby writes nothing but its Lease

  Rule: A leader that dies is replaced, and nothing is lost

    @id:failover-killed @feature:failover
    Scenario: The leader is killed at rest, and more <holders> ask than there are spares
      Given a pool with 2 spares
      And <holder> "a" is created
      And every <holder> is served, at least 1 from the pool
      And the pool has 2 spare <spares>
      # So the only other ready pod is one that is held.
      And new pods stay pending
      When the leader is killed
      And 3 <holders> are created at once
      Then the standby takes over
      And no <holder> ever shares a pod, or loses one once it is ready
      When the waiting pods become ready
      Then every <holder> is served, at least 3 from the pool

    @id:failover-during-grant @feature:failover
    Scenario: The leader dies before it hears that its grant went through
      Given a pool with 2 spares
      When the controller is killed just after the next write to <grant>
      And <holder> "a" is created
      And the fault fires
      Then the standby takes over
      And every <holder> is served, at least 1 from the pool
      And the pool has 2 spare <spares>
      And the cluster has 3 pods
      And the standby writes nothing but its Lease

    @id:failover-restart @feature:failover
    Scenario: Both replicas are restarted, and find the Lease of a process that is gone
      Given a pool with 1 spare
      When the controller restarts
      And <holder> "a" is created
      Then the standby takes over
      And every <holder> is served, at least 1 from the pool
      And the standby writes nothing but its Lease

  Rule: A leader that comes back after its Lease ran out does no harm, and steps down

    @id:failover-leader-returns @feature:failover
    Scenario Outline: The leader was <away>, and has not seen the new leader's grants
      Given a pool with 2 spares
      And new pods stay pending
      When the leader is <away>
      And 2 <holders> are created at once
      Then the standby takes over
      And every <holder> is served, at least 2 from the pool
      When <holder> "a" is created
      And the old leader comes back
      And the old leader has had time to step down
      # Still: the old leader has not cleared or taken back a Lease that is no longer its own.
      Then the standby takes over
      And no <holder> ever shares a pod, or loses one once it is ready
      When the waiting pods become ready
      And 4 <holders> are created at once
      Then every <holder> is served, at least 2 from the pool
      And the standby writes nothing but its Lease

      Examples:
        | away    |
        | frozen  |
        | cut off |

  Rule: A leader that is shut down gives its Lease up

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/1249
    @id:failover-shutdown @feature:lease-release
    Scenario: The leader gets SIGTERM, as in a rolling update
      Given a pool with 1 spare
      When the leader is shut down
      And <holder> "a" is created
      Then the standby takes over at once
      And every <holder> is served, at least 1 from the pool
