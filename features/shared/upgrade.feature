@api:* @feature:upgrade
Feature: Upgrade
  Each scenario begins under an older build, and the build under test carries on with what that one left.

  Rule: An upgrade costs no served pod and no spare

    @id:upgrade-at-rest
    Scenario: An upgrade at rest keeps a <holder>'s pod and the pool's spares
      Given a pool with 2 spares
      And <holder> "a" is created
      And every <holder> is served, at least 1 from the pool
      And the pool has 2 spare <spares>
      When the controller is upgraded
      Then no <holder> ever shares a pod, or loses one once it is ready
      And the cluster has 3 pods
      And every idle pod is never deleted
      And every <holder> is served, at least 1 from the pool

  Rule: The new build grants the old build's spares, and none that is held

    @id:upgrade-grants-old-spares
    Scenario: After an upgrade, new <holders> get the old build's spares and no pod that is held
      Given a pool with 2 spares
      And <holder> "a" is created
      And every <holder> is served, at least 1 from the pool
      And the pool has 2 spare <spares>
      And new pods stay pending
      When the controller is upgraded
      And 2 <holders> are created at once
      Then every <holder> is served, at least 3 from the pool
      # Whichever ready pod it could be granted is held.
      When <holder> "b" is created
      Then no <holder> ever shares a pod, or loses one once it is ready
      When the waiting pods become ready
      Then every <holder> is served, at least 3 from the pool

  Rule: The new build finishes what the old build had begun

    @id:upgrade-during-grant
    Scenario: An upgrade just after a grant leaves the <holder> served, and keeps both warm pods
      Given a pool with 2 spares
      And we note every idle pod
      When the controller is upgraded just after the next write to <grant>
      And <holder> "a" is created
      Then every <holder> is served, at least 1 from the pool
      And the pool has 2 spare <spares>
      And those pods are never deleted
      And the cluster has 3 pods

    @id:upgrade-during-fill
    Scenario: A pool that is growing during an upgrade reaches its size, and keeps its old spare
      Given a pool with 1 spare
      And we note an idle pod
      When the controller is upgraded just after the next write to create a <spare>
      And the pool is changed
        | spares | 4 |
      Then the pool has 4 spare <spares>
      And that pod is never deleted
      And the cluster has 4 pods

  Rule: What the old build served can be deleted, and leaves nothing behind

    @id:upgrade-then-delete
    Scenario: A <holder> served by the old build and deleted after an upgrade leaves no pod behind
      Given a pool with 1 spare
      And <holder> "a" is created
      And every <holder> is served, at least 1 from the pool
      And the pool has 1 spare <spare>
      When the controller is upgraded
      And the controller has had time to act
      And <holder> "a" is deleted
      Then <holder> "a" goes away
      And the pool has 1 spare <spare>
      And the cluster has 1 pod
