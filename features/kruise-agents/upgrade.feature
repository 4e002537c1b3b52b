@api:kruise-agents
Feature: Upgrade of sandboxes
  One build carries on with the sandboxes that another has left.

  Rule: What one build served can be deleted under the other, and leaves nothing behind

    @id:ka-upgrade-then-delete @feature:upgrade
    Scenario: A sandbox claimed under the old build and deleted after an upgrade leaves no pod behind
      Given a pool with 1 spare
      And claim "a" is ready
      When the controller is upgraded
      And the controller has had time to act
      And the sandbox of claim "a" is deleted
      Then the cluster has 1 sandbox
      And the cluster has 1 pod

    @id:ka-downgrade-then-delete @feature:downgrade
    Scenario: A sandbox claimed under the new build and deleted after a downgrade leaves no pod behind
      Given a pool with 1 spare
      And claim "a" is ready
      When the controller is downgraded
      And the controller has had time to act
      And the sandbox of claim "a" is deleted
      Then the cluster has 1 sandbox
      And the cluster has 1 pod

  Rule: A sandbox of the old build can still be edited and resumed

    # https://github.com/openkruise/agents/pull/531
    @id:ka-upgrade-edit @feature:upgrade
    Scenario: A label that is added after an upgrade reaches the pod that the old build started
      Given sandbox "a" is ready
      And we note the pod of sandbox "a"
      When the controller is upgraded
      And the controller has had time to act
      And sandbox "a" is changed
        | spec.template.metadata.labels.team | red |
      Then that pod has the fields
        | metadata.labels.team | red |

    @id:ka-upgrade-paused @feature:upgrade
    Scenario: A sandbox that the old build paused is resumed after an upgrade, on its old volume
      Given sandbox "a" is ready
        | volume | data |
      And sandbox "a" is changed
        | spec.paused | true |
      And the cluster has no pod
      When the controller is upgraded
      And sandbox "a" is changed
        | spec.paused | false |
      Then sandbox "a" becomes ready
      And pod "a" has the fields
        | spec.volumes[name=data].persistentVolumeClaim.claimName | data-a |
      And volume "data-a" is never deleted
