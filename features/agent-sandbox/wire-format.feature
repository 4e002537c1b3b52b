@api:agent-sandbox
Feature: What other programs read
  The garbage collector reads owner references, and clients read conditions. The reasons here are those that
  upstream's API types define.

  Rule: Each child names its owner as its controller, and holds up that owner's foreground deletion

    @id:as-owner-references
    Scenario: Each child of a pool, template, sandbox or claim has a blocking controller reference
      When a template is created
        | service | true |
        | volume  | data |
      And a pool is created
        | replicas | 1 |
      Then every sandbox has the fields
        | metadata.ownerReferences[kind=SandboxWarmPool] | {controller: true, blockOwnerDeletion: true} |
        | status.conditions[type=Ready].status           | True                                         |
      And an idle pod has the fields
        | metadata.ownerReferences[kind=Sandbox] | {controller: true, blockOwnerDeletion: true} |
      And every service has the fields
        | metadata.ownerReferences[kind=Sandbox] | {controller: true, blockOwnerDeletion: true} |
      And every volume has the fields
        | metadata.ownerReferences[kind=Sandbox] | {controller: true, blockOwnerDeletion: true} |
      And every network policy has the fields
        | metadata.ownerReferences[kind=SandboxTemplate] | {controller: true, blockOwnerDeletion: true} |
      When claim "a" is created
      Then the sandbox of claim "a" has the fields
        | metadata.ownerReferences | [{kind: SandboxClaim, name: a, controller: true, blockOwnerDeletion: true}] |

  Rule: A sandbox's conditions say why

    @id:as-reasons-until-finished
    Scenario: A sandbox's conditions give the API's reasons as its pod waits, turns ready and fails
      Given new pods stay pending
      When sandbox "a" is created
      Then sandbox "a" has the fields
        | status.conditions[type=Ready] | {status: "False", reason: DependenciesNotReady} |
      When the waiting pods become ready
      Then sandbox "a" has the fields
        | status.conditions[type=Ready] | {status: "True", reason: DependenciesReady} |
      When the pod of sandbox "a" fails
      Then sandbox "a" has the fields
        | status.conditions[type=Ready]                       | {status: "False", reason: PodFailed} |
        | status.conditions[type=Finished]                    | {status: "True", reason: PodFailed}  |
        | status.conditions[type=Finished].observedGeneration | (same as metadata.generation)        |

    @id:as-reasons-through-suspension
    Scenario: A sandbox's conditions give the API's reasons as it is suspended and resumed
      Given sandbox "a" is ready
      And the pod of sandbox "a" is slow to terminate
      When sandbox "a" is changed
        | mode | Suspended |
      Then sandbox "a" has the fields
        | status.conditions[type=Suspended] | {status: "False", reason: PodTerminating}   |
        | status.conditions[type=Ready]     | {status: "False", reason: SandboxSuspended} |
      When that pod finishes terminating
      Then sandbox "a" has the fields
        | status.conditions[type=Suspended]                    | {status: "True", reason: PodTerminated} |
        | status.conditions[type=Suspended].observedGeneration | (same as metadata.generation)           |
      When sandbox "a" is changed
        | mode | Running |
      Then sandbox "a" has the fields
        | status.conditions[type=Suspended] | {status: "False", reason: NotSuspended} |

    @id:as-reason-pod-not-owned
    Scenario: A suspended sandbox that has the name of a stranger's pod gives the reason PodNotOwned
      Given pod "a" belongs to someone else
      When sandbox "a" is created
        | mode | Suspended |
      Then sandbox "a" has the fields
        | status.conditions[type=Suspended] | {status: "False", reason: PodNotOwned} |

    @id:as-reasons-of-scheduling
    Scenario: A sandbox's PodScheduled condition has the scheduler's message until the pod is placed
      Given new pods stay pending
      And sandbox "a" is created
      When the pod of sandbox "a" is refused a node as Unschedulable
      Then sandbox "a" has the fields
        | status.conditions[type=PodScheduled]         | {status: "False", reason: Unschedulable}                           |
        | status.conditions[type=PodScheduled].message | (same as status.conditions[type=PodScheduled].message of that pod) |
      When the waiting pods become ready
      Then sandbox "a" has the fields
        | status.conditions[type=PodScheduled] | {status: "True", reason: PodScheduled, message: ""} |

  Rule: A condition's time is that of its last change of status

    @id:as-condition-times
    Scenario: A claim's and a sandbox's Ready time survives an edit, and moves when they turn unready
      Given a pool with 1 ready member
      And claim "a" is ready
      And "s" stands for the sandbox of claim "a"
      And the controller stops
      And sandbox "s" is changed
        | status.conditions[type=Ready].lastTransitionTime | 2020-01-01T00:00:00Z |
      And claim "a" is changed
        | status.conditions[type=Ready].lastTransitionTime | 2020-01-01T00:00:00Z |
      When claim "a" is changed
        | annotations | example.com/note=yes |
      And the controller starts
      Then sandbox "s" has the fields
        | spec.podTemplate.metadata.annotations["example.com/note"] | yes                           |
        | status.conditions[type=Ready].observedGeneration          | (same as metadata.generation) |
        | status.conditions[type=Ready].lastTransitionTime          | 2020-01-01T00:00:00Z          |
      And claim "a" has the fields
        | status.conditions[type=Ready].lastTransitionTime | 2020-01-01T00:00:00Z |
      When the pod of sandbox "s" turns unready
      Then sandbox "s" has the fields
        | status.conditions[type=Ready].lastTransitionTime | (not 2020-01-01T00:00:00Z) |
      And claim "a" has the fields
        | status.conditions[type=Ready].lastTransitionTime | (not 2020-01-01T00:00:00Z) |

  Rule: A reference is only a name, whatever it holds

    @id:as-impossible-pool-names
    Scenario: A claim that names a pool by an impossible name reports that it is not ready
      Given a pool with 1 ready member
      When claim "a" is created
        | spec.warmPoolRef.name | .. |
      And claim "b" is created
        | spec.warmPoolRef.name | pool/status |
      And claim "c" is created
        | spec.warmPoolRef.name | "" |
      Then every claim has the fields
        | status.conditions[type=Ready].status | False |
