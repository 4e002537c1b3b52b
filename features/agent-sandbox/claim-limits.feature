@api:agent-sandbox
Feature: How far a claim may depart from its template
  The template's policies say whether a claim may add variables and volumes, or replace the template's too.
  https://github.com/kubernetes-sigs/agent-sandbox/pull/991

  Rule: A claim's variable goes to the container that it names, or else to the first

    @id:as-env-containers
    Scenario: Two containers and an init container get one each, and another loads a Secret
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
    Scenario: The template's variables come from Secrets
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
    Scenario: One claim replaces the template's volume, and one adds to it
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

    @id:as-env-shadows-source
    Scenario: The containers load variables from a Secret and a ConfigMap, whose keys the controller cannot know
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
    Scenario: One variable is the template's, and one is for a container that does not exist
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
    Scenario: Volumes have the template's name, no name and one name twice, and then a claim is corrected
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
    Scenario: Each of six claims breaks one of these rules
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
    Scenario: A cold start has a label of a subdomain and one that the template has too, and then neither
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
    Scenario: A running claim is given a label that is not allowed, and loses it again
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
    Scenario: A claim on a warm pool has another label, and one on an empty pool another annotation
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
    Scenario: The template says that it is not
      Given a template is created
        | annotations | cluster-autoscaler.kubernetes.io/safe-to-evict=false |
      And a pool with 1 ready member
      When claim "a" is created
      Then claim "a" starts warm
      And the cluster has 2 pods
        | metadata.annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"] | false |

    @id:as-evictable-by-claim
    Scenario: The claim says that it is not, though the idle member was
      Given a pool with 1 ready member
      When claim "a" is created
        | annotations | cluster-autoscaler.kubernetes.io/safe-to-evict=false |
      Then claim "a" starts warm
      And the pod of claim "a" has the fields
        | metadata.annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"] | false |

  Rule: A refused claim goes on as soon as the template allows it

    @id:as-policy-loosened @feature:resilience
    Scenario: The template comes to allow variables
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
