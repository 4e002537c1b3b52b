@api:kruise-agents
Feature: Settling
  When nothing changes, the controller has nothing to do.

  Rule: The controller reaches the desired state, and then falls silent

    @id:ka-settles
    Scenario: After a claim, a pause and a rollout, all is as it should be and the controller stops writing
      Given a pool with 2 spares
      And sandbox "s" is ready
      When claim "a" is created
      And sandbox "s" is changed
        | spec.paused | true |
      And the pool is changed
        | image | sandbox.invalid/main:2 |
      Then every object reaches its desired state
      And the controller stops writing
