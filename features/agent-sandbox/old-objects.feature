@api:agent-sandbox @feature:old-objects
Feature: Objects that earlier releases left
  After an upgrade, a controller meets objects in forms that it no longer writes.

  Rule: A reservation in a label is honoured, and moved to the annotation

    @id:as-old-reservation
    Scenario: A claim's reservation in the old label is honoured, and moved to the annotation
      Given a pool with 2 ready members
      And the pool gains sandbox "newest", ready on node a
      When claim "a" is created
        | metadata.labels["agents.x-k8s.io/sandbox-name"] | (same as metadata.name of sandbox "newest") |
      Then claim "a" gets sandbox "newest"
      And claim "a" has the fields
        | metadata.labels["agents.x-k8s.io/sandbox-name"]      | (absent)                      |
        | metadata.annotations["agents.x-k8s.io/sandbox-name"] | (same as status.sandbox.name) |
      When claim "b" is created
        | metadata.labels["agents.x-k8s.io/sandbox-name"] | gone |
      Then claim "b" starts warm

    @id:as-old-binding
    Scenario: A running claim that names its sandbox only in the old label keeps that sandbox
      Given a pool with 1 ready member
      And claim "a" is ready
      When the controller stops
      And claim "a" is changed
        | metadata.annotations["agents.x-k8s.io/sandbox-name"] | (absent)                                |
        | metadata.labels["agents.x-k8s.io/sandbox-name"]      | (same as metadata.name of sandbox "m1") |
        | status.sandbox                                       | (absent)                                |
      And sandbox "m1" is changed
        | metadata.labels["agents.x-k8s.io/launch-type"]               | (absent) |
        | metadata.labels["agents.x-k8s.io/sandbox-template-ref-hash"] | (absent) |
      And the controller starts
      Then claim "a" gets sandbox "m1"
      And claim "a" has the fields
        | metadata.annotations["agents.x-k8s.io/sandbox-name"] | (same as status.sandbox.name) |

  Rule: A claim's own network policy is deleted, since the template's has taken its place

    @id:as-old-claim-policy
    Scenario: A network policy that an earlier release made for one claim is deleted
      Given a pool with 0 ready members
      And claim "a" is ready
      When the controller stops
      And network policy "a-network-policy" is created
        | metadata.ownerReferences | (same as metadata.ownerReferences of the sandbox of claim "a") |
      And the controller starts
      Then network policy "a-network-policy" goes away

  Rule: A member without the newer labels is as good as any

    @id:as-old-member
    Scenario: Under Recreate, a member that lacks the newer labels is still handed to a claim
      Given a pool with 1 ready member
        | update strategy | Recreate |
      When sandbox "m1" is changed
        | metadata.labels["agents.x-k8s.io/sandbox-template-hash"] | (absent) |
        | metadata.labels["agents.x-k8s.io/launch-type"]           | (absent) |
      And the controller has had time to act
      And claim "a" is created
      Then claim "a" gets sandbox "m1"

  Rule: The system's keys that an earlier release copied from a pod template are removed

    @id:as-old-forged-keys
    Scenario: A pod loses the system's keys that an earlier release copied from its pod template
      Given sandbox "a" is ready
        | service | true |
      When the pod of sandbox "a" is changed
        | metadata.labels["agents.x-k8s.io/role"]                        | forged                                                 |
        | metadata.annotations["agents.x-k8s.io/note"]                   | forged                                                 |
        | metadata.annotations["agents.x-k8s.io/propagated-labels"]      | agents.x-k8s.io/role,agents.x-k8s.io/sandbox-name-hash |
        | metadata.annotations["agents.x-k8s.io/propagated-annotations"] | agents.x-k8s.io/note,agents.x-k8s.io/propagated-labels |
      Then the pod of sandbox "a" has the fields
        | metadata.labels["agents.x-k8s.io/role"]      | (absent) |
        | metadata.annotations["agents.x-k8s.io/note"] | (absent) |
      And sandbox "a" has a headless service for its pod alone
