@api:kruise-agents
Feature: Edits to a sandbox
  An edit to a sandbox's template is made in place, unless the sandbox asks for a new pod.

  Rule: Labels, annotations and images reach the pod that is running

    @id:ka-edit-metadata
    Scenario: A new label and annotation reach a sandbox's pod, and the sandbox stays Ready
      Given sandbox "a" is ready
      And we note the pod of sandbox "a"
      When sandbox "a" is changed
        | spec.template.metadata.labels.team      | red   |
        | spec.template.metadata.annotations.note | hello |
      Then that pod has the fields
        | metadata.labels.team      | red   |
        | metadata.annotations.note | hello |
      And sandbox "a" keeps the fields
        | status.conditions[type=Ready].status | "True" |

    @id:ka-edit-image
    Scenario: A sandbox's new image is written to the pod that it has
      Given sandbox "a" is ready
      And we note the pod of sandbox "a"
      When sandbox "a" is changed
        | image | sandbox.invalid/main:2 |
      Then that pod has the fields
        | spec.containers[0].image | sandbox.invalid/main:2 |

  Rule: Under the policy Recreate, an edit gives a new pod

    @id:ka-edit-recreate
    Scenario: A sandbox with the policy Recreate moves to a new pod when its template changes
      Given sandbox "a" is ready
        | spec.upgradePolicy.type | Recreate |
      And we note the pod of sandbox "a"
      When sandbox "a" is changed
        | image | sandbox.invalid/main:2 |
      Then that pod goes away
      And sandbox "a" becomes ready
      And pod "a" has the fields
        | spec.containers[0].image | sandbox.invalid/main:2 |

  Rule: An edit that comes before the pod runs is not lost

    @id:ka-edit-while-pending
    Scenario: A sandbox with the policy Recreate comes to run a template that changed while it was Pending
      Given new pods stay pending
      And sandbox "a" is created
        | spec.upgradePolicy.type | Recreate |
      And sandbox "a" has 1 pod
      When sandbox "a" is changed
        | image | sandbox.invalid/main:2 |
      And the controller has had time to act
      And the waiting pods become ready
      Then pod "a" has the fields
        | spec.containers[0].image | sandbox.invalid/main:2 |
      And sandbox "a" becomes ready
