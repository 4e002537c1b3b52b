@api:agent-sandbox
Feature: Our workspaces

  Each Rule restates a test in test/e2e of agent-sandbox v0.5.6. 5c0d8278 is the FNV-1a hash of "editor".
  The first two check the wording of messages, as their originals do. No other controller owes that, and the reference
  controller has its own, so it fails their last step.

  Rule: A sandbox owns a pod and a service, and reports on both

    This is TestSimpleSandbox. It leaves out the cluster's domain at the end of status.serviceFQDN.

    @id:editor-runs
    Scenario: An editor's sandbox owns a pod and a service, and reports on both
      When the manifest "editor.yaml" is applied
      Then sandbox "editor" has the fields
        | status.service                       | editor                                                                      |
        | status.selector                      | agents.x-k8s.io/sandbox-name-hash=5c0d8278                                  |
        | status.conditions                    | [{observedGeneration: 1}, {observedGeneration: 1}, {observedGeneration: 1}] |
        | status.conditions[type=Ready]        | {status: "True", reason: DependenciesReady}                                 |
        | status.conditions[type=PodScheduled] | {status: "True", reason: PodScheduled}                                      |
        | status.conditions[type=Suspended]    | {status: "False", reason: NotSuspended}                                     |
      # This checks status.serviceFQDN, which holds the scenario's namespace.
      And sandbox "editor" has a headless service for its pod alone
      And pod "editor" has the fields
        | metadata.labels["example.com/team"]         | docs                                                                        |
        | metadata.annotations["example.com/contact"] | docs-oncall                                                                 |
        | metadata.ownerReferences                    | [{kind: Sandbox, name: editor, controller: true, blockOwnerDeletion: true}] |
        | metadata.ownerReferences[0].apiVersion      | agents.x-k8s.io/v1beta1                                                     |
        | metadata.ownerReferences[0].uid             | (same as metadata.uid of sandbox "editor")                                  |
      And service "editor" has the fields
        | metadata.ownerReferences | (same as metadata.ownerReferences of pod "editor") |
      And sandbox "editor" has the fields
        | status.conditions[type=Ready].message        | Pod is Ready; Service Exists |
        | status.conditions[type=PodScheduled].message | (one of "", (absent))        |
        | status.conditions[type=Suspended].message    | Sandbox is not suspended     |

  Rule: A sandbox gets a volume for each of its claim templates

    This is TestSandboxVolumeClaimTemplates. It too leaves out the cluster's domain.

    @id:editor-has-a-home
    Scenario: An editor's sandbox with a home folder gets a volume for it
      When the manifest "editor.yaml" is applied
        | spec.volumeClaimTemplates[0].metadata.name       | home                                                                  |
        | spec.volumeClaimTemplates[0].spec                | {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}} |
        | spec.podTemplate.spec.containers[0].volumeMounts | [{name: home, mountPath: /home/user}]                                 |
      Then sandbox "editor" has the fields
        | status.service                       | editor                                                                      |
        | status.selector                      | agents.x-k8s.io/sandbox-name-hash=5c0d8278                                  |
        | status.conditions                    | [{observedGeneration: 1}, {observedGeneration: 1}, {observedGeneration: 1}] |
        | status.conditions[type=Ready]        | {status: "True", reason: DependenciesReady}                                 |
        | status.conditions[type=PodScheduled] | {status: "True", reason: PodScheduled}                                      |
        | status.conditions[type=Suspended]    | {status: "False", reason: NotSuspended}                                     |
      And sandbox "editor" has a headless service for its pod alone
      And volume "home-editor" has the fields
        | metadata.labels["agents.x-k8s.io/sandbox-name-hash"] | 5c0d8278                                          |
        | metadata.ownerReferences                             | [{kind: Sandbox, name: editor, controller: true}] |
        | metadata.ownerReferences[0].uid                      | (same as metadata.uid of sandbox "editor")        |
      And pod "editor" has the fields
        | spec.volumes[name=home].persistentVolumeClaim.claimName | home-editor |
      And sandbox "editor" has the fields
        | status.conditions[type=Ready].message        | Pod is Ready; Service Exists |
        | status.conditions[type=PodScheduled].message | (one of "", (absent))        |
        | status.conditions[type=Suspended].message    | Sandbox is not suspended     |

  Rule: A pool's update strategy says when a changed template reaches its members

    This is TestWarmPoolRollout, with its three cases. Nothing is left out.

    Background:
      Given the manifest "shell-template.yaml" is applied

    @id:shells-updated-later
    Scenario Outline: With the <case> strategy, a pool keeps its old member until that is deleted
      Given this manifest is applied
        """yaml
        apiVersion: extensions.agents.x-k8s.io/v1beta1
        kind: SandboxWarmPool
        metadata: {name: shells, namespace: workspaces}
        spec:
          sandboxTemplateRef: {name: shell}
          replicas: 1
          updateStrategy: <strategy>
        """
      And the pool has 1 ready member
      When the template is changed
        | spec.podTemplate.spec.containers[0].env[name=THEME].value | dark |
      Then the pool never has fewer than 1 ready member
      And the cluster never has more than 1 pod, past or present
      And the pool has the fields
        | status.readyReplicas | 1 |
      When the sandbox of the pool is deleted
      Then those pods go away
      And the pool has 1 member
        | spec.podTemplate.spec.containers[0].env[name=THEME].value | dark |
      And the pool has the fields
        | status.readyReplicas | 1 |

      Examples:
        | case         | strategy            |
        | default      | null                |
        | on-replenish | {type: OnReplenish} |

    @id:shells-updated-at-once
    Scenario: With the Recreate strategy, a pool replaces its member when the template changes
      Given this manifest is applied
        """yaml
        apiVersion: extensions.agents.x-k8s.io/v1beta1
        kind: SandboxWarmPool
        metadata: {name: shells, namespace: workspaces}
        spec:
          sandboxTemplateRef: {name: shell}
          replicas: 1
          updateStrategy: {type: Recreate}
        """
      And the pool has 1 ready member
      And we note an idle pod
      When the template is changed
        | spec.podTemplate.spec.containers[0].env[name=THEME].value | dark |
      Then that pod goes away
      And the pool has 1 member
        | spec.podTemplate.spec.containers[0].env[name=THEME].value | dark |
      And the pool has the fields
        | status.readyReplicas | 1 |
