@api:agent-sandbox
Feature: How far a claim may depart from its template
  The template's policies say whether a claim may add variables and volumes, or replace the template's too.

  Rule: A claim's variable goes to the container that it names, or else to the first

    @id:as-env-containers
    Scenario: A claim's variable goes to the container that it names, or else to the first
      Given a template is created
        | env                                                | A=1                                                     |
        | env policy                                         | Allowed                                                 |
        | spec.podTemplate.spec.containers[name=second]      | {image: second}                                         |
        | spec.podTemplate.spec.containers[name=loader]      | {image: loader, envFrom: [{secretRef: {name: secret}}]} |
        | spec.podTemplate.spec.initContainers[name=prepare] | {image: prepare}                                        |
      And a pool with 0 ready members
      When claim "a" is created
        | spec.env | [{name: B, value: b}, {name: C, value: c, containerName: second}, {name: D, value: d, containerName: prepare}] |
      Then the pod of claim "a" has the fields
        | spec.containers[0].env                | [{name: A}, {name: B, value: b}] |
        | spec.containers[name=second].env      | [{name: C, value: c}]            |
        | spec.initContainers[name=prepare].env | [{name: D, value: d}]            |

  Rule: Under Overrides, a claim's own take the place of the template's

    @id:as-env-overrides
    Scenario: Under Overrides, a claim's variable replaces one that the template takes from a Secret
      Given a template is created
        | env policy                                  | Overrides                                                                           |
        | spec.podTemplate.spec.containers[0].env     | [{name: A, valueFrom: {secretKeyRef: {name: secret, key: a}}}, {name: B, value: b}] |
        | spec.podTemplate.spec.containers[0].envFrom | [{secretRef: {name: secret}}]                                                       |
      And a pool with 0 ready members
      When claim "a" is created
        | env | A=own |
      Then the pod of claim "a" has the fields
        | spec.containers[0].env[name=A] | {value: own, valueFrom: (absent)} |
        | spec.containers[0].env[name=B] | {value: b}                        |

    @id:as-volume-overrides
    Scenario: Under Overrides, a claim's volume replaces the template's of that name, or is added
      Given a template is created
        | volume                                                       | data      |
        | volume policy                                                | Overrides |
        | spec.volumeClaimTemplates[0].spec.resources.requests.storage | 2Mi       |
      And a pool with 0 ready members
      When claim "a" is created
        | volume | data |
      And claim "b" is created
        | volume | logs |
      Then the sandbox of claim "a" has the fields
        | spec.volumeClaimTemplates | [{spec: {resources: {requests: {storage: 1Mi}}}}] |
      And the pod of claim "b" has the fields
        | spec.volumes[name=data].persistentVolumeClaim | (present) |
        | spec.volumes[name=logs].persistentVolumeClaim | (present) |

  Rule: Under Allowed, a claim can replace nothing of the template's

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/991
    @id:as-env-shadows-source
    Scenario: Under Allowed, a claim with a variable for a container that has envFrom gets no sandbox
      Given a template is created
        | env policy                                         | Allowed                                                  |
        | spec.podTemplate.spec.containers[0].envFrom        | [{secretRef: {name: secret}}]                            |
        | spec.podTemplate.spec.initContainers[name=prepare] | {image: prepare, envFrom: [{configMapRef: {name: map}}]} |
      And a pool with 0 ready members
      When claim "a" is created
        | env | PROXY=none |
      And claim "b" is created
        | spec.env | [{name: PROXY, value: none, containerName: prepare}] |
      Then every claim has the fields
        | status.conditions[type=Ready].status | "False" |
      And the cluster has 0 sandboxes

    @id:as-env-refused
    Scenario: Under Allowed, a claim that resets a variable or names a missing container gets no sandbox
      Given a template is created
        | env        | A=1     |
        | env policy | Allowed |
      And a pool with 0 ready members
      When claim "a" is created
        | env | A=2 |
      And claim "b" is created
        | spec.env | [{name: B, value: b, containerName: missing}] |
      Then every claim has the fields
        | status.conditions[type=Ready].status | "False" |
      And the cluster has 0 sandboxes

    @id:as-volume-refused
    Scenario: Under Allowed, a claim whose volume name is taken or missing gets no sandbox until mended
      Given a template is created
        | volume        | data    |
        | volume policy | Allowed |
      And a pool with 0 ready members
      When claim "a" is created
        | volume | data |
      And claim "b" is created
        | volume                                     | logs     |
        | spec.volumeClaimTemplates[0].metadata.name | (absent) |
      And claim "c" is created
        | spec.volumeClaimTemplates | [{metadata: {name: logs}, spec: {}}, {metadata: {name: logs}, spec: {}}] |
      Then every claim has the fields
        | status.conditions[type=Ready].status | "False" |
      And the cluster has 0 sandboxes
      When claim "a" is changed
        | volume | logs |
      Then the pod of claim "a" has the fields
        | spec.volumes[name=data].persistentVolumeClaim | (present) |
        | spec.volumes[name=logs].persistentVolumeClaim | (present) |

  Rule: A claim's labels are valid and of the users' domain, and its annotations of none of the system's

    @id:as-metadata-refused
    Scenario: A claim with an invalid or reserved label or annotation is not ready, and adds no sandbox
      Given a pool with 1 ready member
      When claim "plain" is created
        | labels | team=red |
      And claim "lookalike" is created
        | labels | notsandbox.users.io/team=red |
      And claim "value" is created
        | labels | sandbox.users.io/team=red and blue |
      And claim "key" is created
        | annotations | example.com/not a key=yes |
      And claim "subdomain" is created
        | annotations | container.apparmor.security.beta.kubernetes.io/main=unconfined |
      And claim "own" is created
        | annotations | agents.x-k8s.io/note=yes |
      Then every claim has the fields
        | status.conditions[type=Ready].status | "False" |
      And the cluster has 1 sandbox

    @id:as-metadata-allowed
    Scenario: A claim's labels reach its pod on a cold start, and their removal spares the template's
      Given a template is created
        | labels | sandbox.users.io/tier=gold |
      And a pool with 0 ready members
      When claim "a" is created
        | labels      | team.sandbox.users.io/name=red, sandbox.users.io/tier=gold |
        | annotations | note=hello                                                 |
      Then the pod of claim "a" has the fields
        | metadata.labels["team.sandbox.users.io/name"] | red   |
        | metadata.annotations.note                     | hello |
      When claim "a" is changed
        | spec.additionalPodMetadata | (absent) |
      Then the pod of claim "a" has the fields
        | metadata.labels["team.sandbox.users.io/name"] | (absent) |
        | metadata.labels["sandbox.users.io/tier"]      | gold     |
        | metadata.annotations.note                     | (absent) |

    @id:as-metadata-edit-refused
    Scenario: A forbidden label on a running claim never reaches its pod, and costs it no sandbox
      Given a pool with 1 ready member
      And claim "a" is ready
      When claim "a" is changed
        | labels | app=sandbox-router |
      Then the pod of claim "a" keeps the fields
        | metadata.labels.app | (not sandbox-router) |
      And claim "a" gets sandbox "m1"
      When claim "a" is changed
        | labels | app- |
      Then claim "a" becomes ready

  Rule: A claim cannot contradict the template's labels or annotations

    @id:as-metadata-conflict
    Scenario: A claim that contradicts its template's label or annotation is not ready until mended
      Given a template is created
        | labels      | sandbox.users.io/tier=free |
        | annotations | limit=low                  |
      And a pool with 1 ready member
      And pool "empty" with 0 ready members
      When claim "a" is created
        | labels | sandbox.users.io/tier=gold |
      And claim "b" is created
        | pool        | empty      |
        | annotations | limit=high |
      Then every claim has the fields
        | status.conditions[type=Ready].status | "False" |
      And the cluster has 1 sandbox
      When claim "a" is changed
        | labels | sandbox.users.io/tier- |
      Then claim "a" gets sandbox "m1"

  Rule: A template or a claim may say for itself whether its pod is safe to evict

    @id:as-evictable-by-template
    Scenario: A template that says its pods are not safe to evict is obeyed, for idle and claimed pods
      Given a template is created
        | annotations | cluster-autoscaler.kubernetes.io/safe-to-evict=false |
      And a pool with 1 ready member
      When claim "a" is created
      Then claim "a" starts warm
      And the cluster has 2 pods
        | metadata.annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"] | false |

    @id:as-evictable-by-claim
    Scenario: A claim that says its pod is not safe to evict is obeyed on a warm start
      Given a pool with 1 ready member
      When claim "a" is created
        | annotations | cluster-autoscaler.kubernetes.io/safe-to-evict=false |
      Then claim "a" starts warm
      And the pod of claim "a" has the fields
        | metadata.annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"] | false |

  Rule: A refused claim goes on as soon as the template allows it

    @id:as-policy-loosened @feature:resilience
    Scenario: A claim that was refused for its variable becomes ready once the template allows it
      Given a template is created
        | env | A=1 |
      And a pool with 0 ready members
      And claim "a" is created
        | env | B=2 |
      And claim "a" has the fields
        | status.conditions[type=Ready].status | "False" |
      When the template is changed
        | env policy | Allowed |
      Then claim "a" becomes ready
