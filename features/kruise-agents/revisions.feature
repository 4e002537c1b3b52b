@api:kruise-agents
Feature: Members of several revisions
  A set whose rollout has no budget keeps its old members. Here 7 of 14 have the set's template, and of the others
  some are older and some newer.

  Background:
    Given a pool with 4 spares
      | image                              | sandbox.invalid/main:1 |
      | spec.updateStrategy.maxUnavailable | 0                      |
    And new pods are younger than every idle pod
    And the pool is changed
      | image  | sandbox.invalid/main:2 |
      | spares | 11                     |
    And the pool has 11 spare sandboxes
    And new pods are younger than every idle pod
    And the pool is changed
      | image  | sandbox.invalid/main:3 |
      | spares | 14                     |
    And the pool has 14 spare sandboxes
    And the pool is changed
      | image | sandbox.invalid/main:2 |
    And the controller has seen the change to the pool
    And new pods stay pending

  Rule: Members of the set's own template come first

    @id:ka-claim-newest
    Scenario: A claim takes the members of its set's present template, and not the outdated ones
      When claim "a" is created
        | spec.replicas | 7 |
      Then claim "a" holds 7 sandboxes
        | spec.template.spec.containers[0].image | sandbox.invalid/main:2 |

    @id:ka-shrink-outdated-first
    Scenario: A shrinking set drops its outdated members, and keeps those of its present template
      When the pool is changed
        | spares | 7 |
      Then the pool has 7 idle pods
        | spec.containers[0].image | sandbox.invalid/main:2 |
