@api:*
Feature: Failover
  Two replicas run with leader election on. The first to start leads, and the other stands by.

  Rule: While the leader is well, it alone works

    @id:failover-standby @feature:failover
    Scenario: A standby writes nothing but its Lease while a healthy leader serves <holders>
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
    Scenario: A standby takes over from a killed leader, and grants no pod that is held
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
    Scenario: A standby takes over from a leader that died just after a grant, and wastes no pod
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
    Scenario: After both replicas restart, one takes over the old Lease and serves a <holder>
      Given a pool with 1 spare
      When the controller restarts
      And <holder> "a" is created
      Then the standby takes over
      And every <holder> is served, at least 1 from the pool
      And the standby writes nothing but its Lease

  Rule: A leader that comes back after its Lease ran out does no harm, and steps down

    @id:failover-leader-returns @feature:failover
    Scenario Outline: A leader that was <away> and comes back after a failover takes no pod from a <holder>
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
    Scenario: A standby takes over at once from a leader that gets SIGTERM
      Given a pool with 1 spare
      When the leader is shut down
      And <holder> "a" is created
      Then the standby takes over at once
      And every <holder> is served, at least 1 from the pool
