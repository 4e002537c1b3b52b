@api:*
Feature: Nodes
  Nodes fall silent, are drained and vanish. Kubernetes deals with their pods, and the controller with the rest.

  Rule: A pool makes up for the spares that go with a node

    @id:node-drained
    Scenario: A pool replaces its spare <spares> when their node is drained
      Given a pool with 2 spares
      When node a is drained
      Then the pool has 2 spare <spares>
      And the cluster has 2 pods

    @id:node-vanished
    Scenario: A pool replaces its spare <spares> when their node falls silent and then vanishes
      Given a pool with 2 spares
      When node a goes NotReady
      And the controller has had time to act
      And node a vanishes
      Then the pool has 2 spare <spares>
      And the cluster has 2 pods

  Rule: A <holder> keeps its pod while the node is silent

    @id:node-silent
    Scenario: A <holder> keeps its pod while the node goes NotReady and recovers
      Given a pool with 1 spare
      And <holder> "a" is created
      And every <holder> is served, at least 1 from the pool
      When node a goes NotReady
      And the controller has outlasted its timers
      And node a recovers
      Then no <holder> ever shares a pod, or loses one once it is ready
