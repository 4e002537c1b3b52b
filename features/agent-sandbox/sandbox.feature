@api:agent-sandbox
Feature: A sandbox and its pod
  A Sandbox runs one pod, reports on it, and gets it back when it is deleted.

  Rule: A sandbox runs one pod, built from its pod template

    @id:as-sandbox-pod
    Scenario: A new sandbox becomes ready on a pod that is built from its pod template
      When sandbox "a" is created
        | image       | sandbox.invalid/other:2 |
        | labels      | example.com/team=red    |
        | annotations | example.com/note=hello  |
      Then sandbox "a" becomes ready
      And the pod of sandbox "a" has the fields
        | spec.containers[0].image                 | sandbox.invalid/other:2 |
        | metadata.labels["example.com/team"]      | red                     |
        | metadata.annotations["example.com/note"] | hello                   |

    @id:as-sandbox-metadata-edit
    Scenario: A sandbox's running pod follows edits of its labels and annotations
      Given sandbox "a" is ready
        | labels      | team=red, tier=gold |
        | annotations | note=hello, old=yes |
      And we note the pod of sandbox "a"
      When sandbox "a" is changed
        | labels      | team=blue, tier- |
        | annotations | note=bye, old-   |
      Then the pod of sandbox "a" has the fields
        | metadata.labels.team      | blue     |
        | metadata.labels.tier      | (absent) |
        | metadata.annotations.note | bye      |
        | metadata.annotations.old  | (absent) |
      And sandbox "a" becomes ready on that pod

    @id:as-sandbox-spec-edit
    Scenario: A sandbox keeps its running pod when its pod spec is edited
      Given sandbox "a" is ready
      And we note the pod of sandbox "a"
      When sandbox "a" is changed
        | image | sandbox.invalid/main:2 |
      Then sandbox "a" has the fields
        | status.conditions[type=Ready].observedGeneration | (same as metadata.generation) |
      And sandbox "a" becomes ready on that pod

  Rule: A sandbox's status follows its pod

    @id:as-sandbox-status
    Scenario: A ready sandbox reports its pod's node and addresses, and a selector for that pod alone
      Given new pods start on node b
      And sandbox "other" is ready
      When sandbox "a" is created
      Then sandbox "a" reports
        | Ready | True |
        | node  | b    |
      And sandbox "a" reports the addresses of its pod
      And the selector that sandbox "a" reports matches its pods alone

    @id:as-sandbox-unready
    Scenario: A sandbox is not ready while its pod is unready, and recovers with it
      Given sandbox "a" is ready
      When the pod of sandbox "a" turns unready
      Then sandbox "a" reports
        | Ready  | False                |
        | reason | DependenciesNotReady |
      When that pod turns ready
      Then sandbox "a" becomes ready on that pod

    @id:as-sandbox-unschedulable
    Scenario: A sandbox whose pod no node takes reports Unschedulable
      Given new pods stay pending
      And sandbox "a" is created
      When the pod of sandbox "a" is refused a node as Unschedulable
      Then sandbox "a" reports
        | Ready               | False         |
        | PodScheduled        | False         |
        | PodScheduled reason | Unschedulable |

    @id:as-sandbox-finished
    Scenario Outline: A sandbox whose pod <ends> reports Finished, with the reason <reason>
      Given sandbox "a" is ready
      When the pod of sandbox "a" <ends>
      Then sandbox "a" reports
        | Ready           | False    |
        | Finished        | True     |
        | Finished reason | <reason> |

      Examples:
        | reason       | ends               |
        | PodSucceeded | runs to completion |
        | PodFailed    | fails              |

  Rule: A deleted pod comes back

    # https://github.com/kubernetes-sigs/agent-sandbox/issues/611
    @id:as-sandbox-pod-deleted
    Scenario: A sandbox whose pod is deleted gets another, and reports its addresses
      Given sandbox "a" is ready
      When the pod of sandbox "a" is deleted
      Then sandbox "a" becomes ready without that pod
      And sandbox "a" reports the addresses of its pod

    # https://github.com/kubernetes-sigs/agent-sandbox/issues/275
    @id:as-sandbox-drained
    Scenario: A sandbox whose pod is deleted reports no node or address while the next is pending
      Given sandbox "a" is ready
      And new pods stay pending
      When the pod of sandbox "a" is deleted
      Then sandbox "a" reports
        | Ready     | False |
        | addresses | none  |
        | node      | none  |

  Rule: A deleted sandbox leaves nothing behind

    @id:as-sandbox-deleted
    Scenario: A deleted sandbox takes its pod, its service and its volume with it
      Given sandbox "a" is ready
        | service | true |
        | volume  | data |
      When sandbox "a" is deleted
      Then sandbox "a" goes away
      And the cluster has 0 pods
      And the cluster has 0 services
      And the cluster has 0 volumes
