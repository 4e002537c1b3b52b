@api:opensandbox @feature:identity-label
Feature: Identity labels, and their rollback
  In a pool that opts in, a granted pod carries its sandbox's name in a label, as a direct pod does. The
  label is written before the grant is published, so it may stand briefly on an idle pod.
  https://github.com/opensandbox-group/OpenSandbox/pull/1610

  Rule: A pod has its label before its grant is published

    @id:label-before-grant
    Scenario: Pods carry their sandbox's identity label before their grant is published
      Given a pool with 2 ready pods
        | identity labels | on |
      When sandbox "a" asks for 2 pods
      Then the pods of sandbox "a" carry its identity label
      And the pods of sandbox "a" had their label before they were granted

    @id:label-refused-holds-grant
    Scenario: A grant waits for a pod's identity label that is refused at first
      Given a pool with 1 ready pod
        | identity labels | on |
      When the next 2 writes to label a pod are refused with 500
      And sandbox "a" asks for 1 pod
      Then the pods of sandbox "a" carry its identity label
      And the pods of sandbox "a" had their label before they were granted

    @id:label-vanished-pod
    Scenario: A pod that vanishes while its identity label is on the way is not granted
      Given a pool with 2 ready pods
        | identity labels | on |
      When the next write to label a pod is held back
      And sandbox "a" asks for 1 pod
      And the fault fires
      And the affected pod vanishes
      And the faults stop
      Then sandbox "a" becomes ready without that pod
      And sandbox "a" is never granted that pod

  Rule: The label follows the holder

    @id:label-removed-when-idle
    Scenario: A pod that goes back to its pool loses its identity label
      Given a pool with 1 ready pod
        | identity labels | on   |
        | recycle         | Noop |
      When sandbox "a" asks for 1 pod
      Then the pods of sandbox "a" carry its identity label
      When sandbox "a" is deleted
      Then that pod is idle again
      And no idle pod has the fields
        | metadata.labels["batch-sandbox.sandbox.opensandbox.io/name"] | (present) |

    @id:label-follows-new-holder
    Scenario: A pod that goes straight to a waiting sandbox gets that one's identity label first
      Given a pool with 1 ready pod
        | identity labels | on   |
        | recycle         | Noop |
      And sandbox "a" is ready with 1 pod
      And sandbox "b" asks for 1 pod
      When sandbox "a" is deleted
      Then the pods of sandbox "b" carry its identity label
      And the pods of sandbox "b" had their label before they were granted

  Rule: A label whose grant did not come about is undone

    @id:label-rollback-grant-refused
    Scenario: Identity labels are taken off again when the grant's own write is refused
      Given a pool with 2 ready pods
        | identity labels | on |
      When every write to publish a grant is refused with 500
      And sandbox "a" asks for 2 pods
      Then each labelled pod is granted or unlabelled within 2 seconds of the first refusal
      When the faults stop
      Then the pods of sandbox "a" carry its identity label

    @id:label-rollback-one-of-three
    Scenario: No identity label stays on an ungranted pod when one of three labels is refused
      Given a pool with 3 ready pods
        | identity labels | on |
      When every write to label a third pod is refused with 500
      And sandbox "a" asks for 3 pods
      Then each labelled pod is granted or unlabelled within 2 seconds of the first refusal
      When the faults stop
      Then sandbox "a" becomes ready with 3 pods
      And the pods of sandbox "a" carry its identity label
      And the pods of sandbox "a" had their label before they were granted

    @id:label-rollback-after-crash
    Scenario: A restarted controller takes off an identity label whose grant never came about
      Given a pool with 1 ready pod
        | identity labels | on |
      When every write to publish a grant is held back
      And sandbox "a" asks for 1 pod
      And the fault fires
      And the controller stops
      Then an idle pod has the fields
        | metadata.labels["batch-sandbox.sandbox.opensandbox.io/name"] | (present) |
      When sandbox "a" is deleted
      And the faults stop
      And the controller starts
      Then no idle pod has the fields
        | metadata.labels["batch-sandbox.sandbox.opensandbox.io/name"] | (present) |

  Rule: Labels cost no more writes than they must

    @id:label-not-rewritten
    Scenario: A restarted controller does not rewrite identity labels that are right already
      Given a pool with 2 ready pods
        | identity labels | on |
      When sandbox "a" asks for 2 pods
      Then the pods of sandbox "a" carry its identity label
      When the controller restarts
      And sandbox "a" is touched
      Then the controller sends no write to edit a pod

    @id:label-writes-bounded @slow
    Scenario: A grant of 300 pods has at most 256 writes of identity labels in flight at once
      Given a pool with 300 ready pods
        | identity labels | on |
      When every write to label a pod is held back
      And sandbox "a" asks for 300 pods
      Then at most 256 writes are held back at once
      When the faults stop
      Then the pods of sandbox "a" carry its identity label

    @id:label-needs-opt-in
    Scenario: A pool that has not opted in to identity labels grants a pod without editing it
      Given a pool with 1 ready pod
      When sandbox "a" asks for 1 pod
      Then sandbox "a" becomes ready with 1 pod
      And the controller sends no write to edit a pod
