@api:agent-sandbox
Feature: The upkeep of a pod
  A pod's labels and annotations follow its sandbox. Its spec does so when it is next made.

  Rule: A pod has the labels and annotations of its pod template

    @id:as-pod-metadata-added
    Scenario: A pod gains, regains and loses labels and annotations as its pod template says
      Given sandbox "a" is ready
        | spec.podTemplate.metadata | (absent) |
      When the next write to change a pod is refused with 500
      And sandbox "a" is changed
        | labels      | team=red   |
        | annotations | note=hello |
      And the controller has had time to act
      And the pod of sandbox "a" is changed
        | metadata.labels.team      | blue     |
        | metadata.annotations.note | (absent) |
      Then the pod of sandbox "a" has the fields
        | metadata.labels.team      | red   |
        | metadata.annotations.note | hello |
      When sandbox "a" is changed
        | spec.podTemplate.metadata | (absent) |
      Then the pod of sandbox "a" has the fields
        | metadata.labels.team      | (absent) |
        | metadata.annotations.note | (absent) |

    @id:as-pod-empty-label
    Scenario: A label with an empty value that is added to a sandbox reaches its pod
      Given sandbox "a" is ready
      When sandbox "a" is changed
        | labels | isolated= |
      Then the pod of sandbox "a" has the fields
        | metadata.labels.isolated | "" |

    @id:as-pod-label-stripped @feature:resilience
    Scenario: A sandbox's service finds its pod again after someone removes the selected label
      Given sandbox "a" is ready
        | service | true |
      When the pod of sandbox "a" is changed
        | metadata.labels["agents.x-k8s.io/sandbox-name-hash"] | (absent) |
      Then sandbox "a" has a headless service for its pod alone

  # https://github.com/kubernetes-sigs/agent-sandbox/pull/894
  Rule: A sandbox cannot give its pod the system's own keys

    @id:as-pod-reserved-keys
    Scenario: The system's own labels and annotations in a pod template never reach the pod
      When sandbox "a" is created
        | labels      | agents.x-k8s.io/warm-pool-sandbox=forged, extensions.agents.x-k8s.io/role=forged |
        | annotations | agents.x-k8s.io/note=forged                                                      |
      Then sandbox "a" becomes ready
      And the pod of sandbox "a" keeps the fields
        | metadata.labels["agents.x-k8s.io/warm-pool-sandbox"] | (absent) |
        | metadata.labels["extensions.agents.x-k8s.io/role"]   | (absent) |
        | metadata.annotations["agents.x-k8s.io/note"]         | (absent) |
      When sandbox "a" is changed
        | labels | agents.x-k8s.io/claim-uid=forged, team=red |
      Then the pod of sandbox "a" has the fields
        | metadata.labels.team | red |
      And the pod of sandbox "a" keeps the fields
        | metadata.labels["agents.x-k8s.io/warm-pool-sandbox"] | (absent) |
        | metadata.labels["agents.x-k8s.io/claim-uid"]         | (absent) |
        | metadata.labels["extensions.agents.x-k8s.io/role"]   | (absent) |
        | metadata.annotations["agents.x-k8s.io/note"]         | (absent) |

    @id:as-pod-borrowed-policy
    Scenario: A hand-made sandbox that copies a member's labels does not come under its network policy
      Given a pool with 1 ready member
      When sandbox "a" is created
        | metadata.labels["agents.x-k8s.io/sandbox-template-ref-hash"] | (same as metadata.labels["agents.x-k8s.io/sandbox-template-ref-hash"] of sandbox "m1") |
        | spec.podTemplate.metadata.labels                             | (same as metadata.labels of the pod of sandbox "m1")                                   |
      Then the network policy of the template selects no pod of sandbox "a"

  Rule: The next pod is built from the newest pod template

    @id:as-pod-next-spec
    Scenario: A sandbox whose bad image is corrected builds its next pod from the new one
      Given new pods get stuck in ImagePullBackOff
      And sandbox "a" is created
      And sandbox "a" has 1 pod
      When the controller has had time to act
      Then sandbox "a" reports
        | Ready    | False |
        | Finished | False |
      When new pods start on node a
      And sandbox "a" is changed
        | image | sandbox.invalid/main:2 |
      And the controller has had time to act
      And the pod of sandbox "a" is deleted
      Then sandbox "a" becomes ready without that pod
      And the pod of sandbox "a" has the fields
        | spec.containers[0].image | sandbox.invalid/main:2 |

  Rule: A volume template gives a volume claim with its metadata, and replaces a pod volume of its name

    @id:as-volume-templates
    Scenario: A sandbox's volume templates become its pod's volumes, and replace one of the same name
      When sandbox "a" is created
        | volume                                      | data                                                                                                  |
        | spec.volumeClaimTemplates[0].metadata       | {labels: {tier: gold}, annotations: {backup: daily}}                                                  |
        | spec.volumeClaimTemplates[+]                | {metadata: {name: logs}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Mi}}}} |
        | spec.podTemplate.spec.volumes[name=data]    | {emptyDir: {}}                                                                                        |
        | spec.podTemplate.spec.volumes[name=scratch] | {emptyDir: {}}                                                                                        |
      Then the pod of sandbox "a" has the fields
        | spec.volumes[name=data].persistentVolumeClaim.claimName | data-a    |
        | spec.volumes[name=logs].persistentVolumeClaim.claimName | logs-a    |
        | spec.volumes[name=scratch].emptyDir                     | (present) |
      And volume "data-a" has the fields
        | metadata.labels.tier        | gold  |
        | metadata.annotations.backup | daily |
      And volume "logs-a" has the fields
        | spec.resources.requests.storage | 2Mi |

  Rule: PodScheduled follows the pod, and goes with it

    @id:as-pod-scheduled
    Scenario: A sandbox's PodScheduled condition follows its pod, and goes when it is suspended
      Given new pods stay pending
      And sandbox "a" is created
      When the pod of sandbox "a" is refused a node as SchedulingGated
      Then sandbox "a" reports
        | PodScheduled reason | SchedulingGated |
      When the waiting pods become ready
      Then sandbox "a" reports
        | PodScheduled | True |
      When the next 3 writes to delete a pod are refused with 500
      And sandbox "a" is changed
        | mode | Suspended |
      Then sandbox "a" has the fields
        | status.conditions[type=PodScheduled] | (absent) |
        | status.nodeName                      | (absent) |

  Rule: A resumed sandbox waits for its old pod to go

    @id:as-resume-early
    Scenario: A sandbox that is resumed while its old pod terminates waits for that pod to go
      Given sandbox "a" is ready
      And the pod of sandbox "a" is slow to terminate
      And sandbox "a" is changed
        | mode | Suspended |
      And sandbox "a" has 0 pods
      When sandbox "a" is changed
        | spec.operatingMode | (absent) |
      Then sandbox "a" has the fields
        | status.conditions[type=Ready].observedGeneration | (same as metadata.generation) |
      And the cluster has 1 pod
      When that pod finishes terminating
      Then sandbox "a" becomes ready without that pod
      And sandbox "a" has the fields
        | status.conditions[type=Suspended].status | "False" |
