@api:opensandbox
Feature: Manifests and fields in OpenSandbox
  Each scenario passes on the reference. One whose id begins with "fails" or "inconclusive" ends so.

  @id:manifest-file
  Scenario: The only pool of a manifest is the pool
    Given the manifest "pool.yaml" is applied
    When sandbox "a" asks for 2 pods
    Then sandbox "a" becomes ready with 2 pods
    And pool "kernels" has 2 idle pods
      | spec.containers[name=tunnel].ports | [{containerPort: 2222}] |
    And every pod of sandbox "a" has the fields
      | metadata.labels["example.com/app"]        | kernel       |
      | spec.containers[0].resources.requests.cpu | 0.05         |
      | spec.containers[-1].name                  | (not kernel) |
      | spec.hostname                             | (absent)     |
    And every object reaches its desired state
    When the pool is changed
      | image | example.invalid/kernel:5 |
    Then every idle pod has the fields
      | spec.containers | [{image: example.invalid/kernel:5}, {image: example.invalid/tunnel:1}] |

  @id:manifest-with-table
  Scenario: A table changes the manifest, and the scenario makes a default pool of its own
    Given the manifest "pool.yaml" is applied
      | buffer                            | 1    |
      | spec.template.metadata.labels.new | true |
    When a pool is created
      | size | 2 |
    Then the pool has 2 idle pods
    And pool "kernels" has 1 idle pod
      | metadata.labels.new | "true" |

  @id:manifest-documents
  Scenario: Several documents, kinds and namespaces, applied twice
    When this manifest is applied
      """yaml
      apiVersion: v1
      kind: Namespace
      metadata: {name: blue}
      ---
      apiVersion: v1
      kind: List
      items:
        - apiVersion: v1
          kind: ConfigMap
          metadata: {name: settings, namespace: blue, uid: stale, resourceVersion: "7"}
          data: {80: http, mode: fast}
        - apiVersion: v1
          kind: Pod
          metadata: {name: plain, namespace: green}
          spec: {nodeName: elsewhere, containers: [{name: c, image: i}]}
      """
    Then ConfigMap "settings" has the fields
      | data | {80: http, mode: fast} |
    When pod "other/plain" fails
    And the following manifest is applied
      """
      {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: slow}}
      """
    Then ConfigMap "settings" has the fields
      | data | {80: (absent), mode: slow} |
    And pod "other/plain" has the fields
      | status.phase | Failed |
    When ConfigMap "settings" is deleted
    Then ConfigMap "settings" goes away

  @id:seeded-status
  Scenario: The controller never sees the sandbox without its status
    When direct sandbox "a" asks for 1 pod
      | status.phase                              | Pending |
      | status.conditions[type=Old].status        | True    |
    Then sandbox "a" becomes ready with 1 pod
    When the controller stops
    And sandbox "a" is changed
      | status.ready           | 7                |
      | metadata.finalizers[+] | example.com/mine |
    Then sandbox "a" has the fields
      | status.ready            | 7                |
      | metadata.finalizers[-1] | example.com/mine |
    When the controller starts
    Then sandbox "a" has the fields
      | status.ready | (same as spec.replicas) |

  @id:seeded-from-the-start
  Scenario: The version before the seeded one does not count
    When every write to update sandbox status is refused with 500
    And direct sandbox "a" asks for 1 pod
      | status.ready | 5 |
    Then sandbox "a" keeps the fields
      | status.ready | 5 |

  @id:seeded-pool
  Scenario: The controller never sees the pool without its status
    Given every write to update pool status is refused with 500
    And a pool with 0 spares
      | status.total | 5 |
    Then the pool keeps the fields
      | status.total | 5 |

  @id:orphaning-and-foreground
  Scenario: One pool leaves its pod behind, and another waits for its own
    Given pool "left" with 1 spare
    And pool "waits" with 1 spare
    And the pod of pool "waits" is slow to terminate
    When pool "left" is deleted
      | propagation | Orphan |
    Then pool "left" goes away
    And that pod has the fields
      | metadata.ownerReferences | (absent) |
    When pool "waits" is deleted
      | propagation | Foreground |
    Then pool "waits" has the fields
      | metadata.finalizers | [foregroundDeletion] |
    When that pod finishes terminating
    Then pool "waits" goes away

  @id:fails-secret
  Scenario: A Secret's value is blanked
    When the manifest is applied
      """
      {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {word: open-sesame-123}}
      """
    Then Secret "login" has the fields
      | data | (absent) |

  @id:fails-wrong-value
  Scenario: One pod of two has another value
    When direct sandbox "a" asks for 2 pods
      | shard images | first:1 |
    Then every pod of sandbox "a" has the fields
      | spec.containers[0].image | first:1 |

  @id:fails-never
  Scenario: The value stood for a moment, before the step was played
    Given new pods stay pending
    And direct sandbox "a" asks for 1 pod
    When the waiting pods become ready
    Then sandbox "a" becomes ready with 1 pod
    And sandbox "a" never has the fields
      | status.phase | Pending |

  @id:fails-goal
  Scenario: The desired state covers a manifest's objects
    Given every write to create a pod is refused with 500
    When the manifest "pool.yaml" is applied
    Then every object reaches its desired state

  @id:fails-beside-stranger
  Scenario: A stranger who hinders one object excuses no other
    Given direct sandbox "a" is ready with 1 pod
    And every pod of sandbox "a" is changed
      | metadata.finalizers[+] | stranger.example.com/mark |
    And every write to create a pod is refused with 500
    When the pod of sandbox "a" is deleted
    And the manifest "pool.yaml" is applied
    Then every object reaches its desired state

  @id:inconclusive-all-hindered
  Scenario: A stranger hinders every object
    Given direct sandbox "a" is ready with 1 pod
    And every pod of sandbox "a" is changed
      | metadata.finalizers[+] | stranger.example.com/mark |
    When the pod of sandbox "a" is deleted
    Then every object reaches its desired state

  @id:inconclusive-no-pod
  Scenario: A "never" about pods that never come
    When sandbox "a" asks for 1 pod
    Then every pod of sandbox "a" never has the fields
      | status.phase | Running |
