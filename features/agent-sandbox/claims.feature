@api:agent-sandbox
Feature: Claims
  A claim adopts a member of its pool, or starts cold with a sandbox of its own. It keeps that sandbox.

  Rule: A claim adopts a ready member, with its running pod

    @id:as-claim-warm
    Scenario: A claim adopts its pool's ready member, and becomes ready on that running pod
      Given a pool with 1 ready member
      And we note the pod of sandbox "m1"
      When claim "a" is created
      Then claim "a" becomes ready on that pod
      And claim "a" reports the addresses of its pod
      And the sandbox of claim "a" has the fields
        | metadata.name                                        | (same as status.sandbox.name of claim "a") |
        | metadata.labels["agents.x-k8s.io/claim-uid"]         | (same as metadata.uid of claim "a")        |
        | metadata.labels["agents.x-k8s.io/warm-pool-sandbox"] | (absent)                                   |

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/1191
    @id:as-claim-old-owner-version
    Scenario: A claim adopts a member whose owner reference has an older API version
      Given a pool with 1 ready member
      And sandbox "m1" is changed
        | metadata.ownerReferences[controller=true].apiVersion | extensions.agents.x-k8s.io/v1alpha1 |
      When claim "a" is created
      Then claim "a" gets sandbox "m1"

  Rule: A claim that finds no member starts cold

    @id:as-claim-cold
    Scenario: A claim on an empty pool starts cold, and becomes ready
      Given a pool with 0 ready members
      When claim "a" is created
      Then claim "a" starts cold
      And claim "a" becomes ready
      And the sandbox of claim "a" has the fields
        | metadata.name                                        | (same as status.sandbox.name of claim "a") |
        | metadata.labels["agents.x-k8s.io/claim-uid"]         | (same as metadata.uid of claim "a")        |
        | metadata.labels["agents.x-k8s.io/warm-pool-sandbox"] | (absent)                                   |

  Rule: A claim waits for what it lacks, and goes on as soon as that exists

    @id:as-claim-waits
    Scenario Outline: A claim that is created before its <missing> becomes ready once that exists
      Given a <present> is created
      When claim "a" is created
      Then claim "a" reports
        | Ready | False |
      When a <missing> is created
      Then claim "a" becomes ready

      Examples:
        | missing  | present  |
        | pool     | template |
        # https://github.com/kubernetes-sigs/agent-sandbox/pull/1315
        | template | pool     |

  Rule: A claim's status follows its sandbox

    @id:as-claim-unready
    Scenario: A claim is not ready while its pod is unready, and recovers with it
      Given a pool with 1 ready member
      And claim "a" is ready
      When the pod of claim "a" turns unready
      Then claim "a" reports
        | Ready | False |
      When that pod turns ready
      Then claim "a" becomes ready on that pod

    @id:as-claim-finished
    Scenario: A claim whose pod fails reports Finished, with the reason PodFailed
      Given a pool with 1 ready member
      And claim "a" is ready
      When the pod of claim "a" fails
      Then claim "a" reports
        | Ready           | False     |
        | Finished        | True      |
        | Finished reason | PodFailed |

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/1317
    @id:as-claim-generation
    Scenario: A claim's Ready condition gives the claim's own generation, not its sandbox's
      Given a pool with 1 ready member
      When claim "a" is created
      Then claim "a" becomes ready
      And claim "a" has the fields
        | status.conditions[type=Ready].observedGeneration | (same as metadata.generation) |
      When claim "a" is changed
        | shutdown | in 600 seconds |
      Then claim "a" has the fields
        | status.conditions[type=Ready].observedGeneration | (same as metadata.generation) |

  Rule: A claim outlives its pod, its sandbox and its pool

    @id:as-claim-pod-deleted
    Scenario: A claim whose pod is deleted keeps its sandbox, and becomes ready on a new pod
      Given a pool with 1 ready member
      And claim "a" is ready
      And "s" stands for the sandbox of claim "a"
      When the pod of claim "a" is deleted
      Then claim "a" becomes ready without that pod
      And claim "a" gets sandbox "s"
      And claim "a" reports the addresses of its pod

    @id:as-claim-sandbox-deleted
    Scenario: A claim whose sandbox is deleted becomes ready on another pod
      Given a pool with 1 ready member
      And claim "a" is ready
      And "s" stands for the sandbox of claim "a"
      When sandbox "s" is deleted
      Then claim "a" becomes ready without that pod

    @id:as-claim-pool-deleted
    Scenario: A claim keeps a sandbox and is ready after its pool is deleted
      Given a pool with 1 ready member
      And claim "a" is ready
      When the pool is deleted
      And the controller has had time to act
      And claim "a" is touched
      Then the cluster has 1 sandbox
      And claim "a" becomes ready

    @id:as-claim-pool-deleted-labels
    Scenario: A claim with labels of its own never turns unready because its pool is deleted
      Given a pool with 1 ready member
      And claim "a" is ready
        | labels | sandbox.users.io/user=ada |
      When the pool is deleted
      And the controller has had time to act
      And claim "a" is touched
      Then claim "a" never reports
        | Ready | False |

  Rule: A used sandbox never returns to the pool

    @id:as-claim-deleted
    Scenario: A deleted claim's pod goes away, and a new claim of that name gets another
      Given a pool with 1 ready member
      And claim "a" is ready
      When claim "a" is deleted
      Then that pod goes away
      When claim "a" is created
      Then claim "a" becomes ready without that pod
