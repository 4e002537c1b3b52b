@api:* @feature:downgrade
Feature: Downgrade
  An upgrade may have to be undone. Each scenario begins under the build under test, and goes back to the older one.

  Rule: Going back costs no served pod and no spare

    @id:downgrade-at-rest
    Scenario: A downgrade at rest keeps a <holder>'s pod, and the pool's spares can still be granted
      Given a pool with 2 spares
      And <holder> "a" is created
      And every <holder> is served, at least 1 from the pool
      And the pool has 2 spare <spares>
      And new pods stay pending
      When the controller is downgraded
      Then no <holder> ever shares a pod, or loses one once it is ready
      And the cluster has 3 pods
      And every idle pod is never deleted
      When 2 <holders> are created at once
      Then every <holder> is served, at least 3 from the pool

  Rule: The old build finishes what the new build had begun

    @id:downgrade-during-grant
    Scenario: A downgrade just after a grant leaves the <holder> served, and keeps both warm pods
      Given a pool with 2 spares
      And we note every idle pod
      When the controller is downgraded just after the next write to <grant>
      And <holder> "a" is created
      Then every <holder> is served, at least 1 from the pool
      And the pool has 2 spare <spares>
      And those pods are never deleted
      And the cluster has 3 pods

  Rule: What the new build served can be deleted, and leaves nothing behind

    @id:downgrade-then-delete
    Scenario: A <holder> served by the new build and deleted after a downgrade leaves no pod behind
      Given a pool with 1 spare
      And <holder> "a" is created
      And every <holder> is served, at least 1 from the pool
      And the pool has 1 spare <spare>
      When the controller is downgraded
      And the controller has had time to act
      And <holder> "a" is deleted
      Then <holder> "a" goes away
      And the pool has 1 spare <spare>
      And the cluster has 1 pod
