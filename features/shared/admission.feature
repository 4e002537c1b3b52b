@api:*
Feature: Admission
  A quota or a webhook refuses a valid pod. Nothing tells the controller when it would be let in.

  Rule: A refusal by admission is not final

    @id:admission-quota
    Scenario: A pool that grows while the pod quota is used up fills once the quota allows it
      Given a pool with 1 spare
      When every write to create a pod is refused by a quota
      And the pool is changed
        | spares | 2 |
      And the fault fires
      And the controller has had time to act
      And the faults stop
      Then the pool has 2 spare <spares>
      And the cluster has 2 pods

    @id:admission-webhook
    Scenario: A pool whose pods a webhook denies for a while fills once they are let in
      Given a pool with 1 spare
      When every write to create a pod is refused by a webhook
      And the pool is changed
        | spares | 2 |
      And the fault fires
      And the controller has had time to act
      And the faults stop
      Then the pool has 2 spare <spares>
      And the cluster has 2 pods

  Rule: A pool that cannot refill still grants what it has

    @id:admission-grants-go-on
    Scenario: A pool at its pod quota still serves two <holders>, though one grant is refused once
      Given a pool with 2 spares
      When every write to create a pod is refused by a quota
      And <holder> "a" is created
      And the fault fires
      And the next write to <grant> is refused with 500
      And <holder> "b" is created
      Then every <holder> is served, at least 2 from the pool
