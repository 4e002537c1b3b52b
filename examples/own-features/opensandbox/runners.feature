@api:opensandbox
Feature: Our build runners

  Each Rule restates a test in test/e2e/e2e_test.go of OpenSandbox at 3bb6fad3.

  Rule: A pool follows its size limits as they change

    This is the Pool test on changes of poolMin and poolMax. Nothing is left out.

    @id:runners-resized
    Scenario: A pool of runners follows its size limits as they are raised and lowered
      When the manifest "pool.yaml" is applied
      Then the pool has the fields
        | status.total | (one of 2, 3, 4, 5) |
      When the manifest "pool.yaml" is applied
        | spec.capacitySpec.poolMin | 5  |
        | spec.capacitySpec.poolMax | 10 |
      Then the pool has the fields
        | status.total | (one of 5, 6, 7, 8, 9, 10) |
      When the manifest "pool.yaml" is applied
        | spec.capacitySpec.poolMax   | 3 |
        | spec.capacitySpec.bufferMax | 2 |
      Then the pool has the fields
        | status.total | (one of 2, 3) |

  Rule: A batch borrows its pods from the pool that it names, and gives them back

    This is the BatchSandbox test of pooled mode. Nothing is left out. Upstream only counts the endpoints, and accepts
    any drop in the pool's allocated count.

    @id:runners-borrowed
    Scenario: A batch of two borrows its pods from a pool with no buffer, and gives them back
      Given the manifest "pool.yaml" is applied
        | spec.capacitySpec.bufferMin | 0 |
        | spec.capacitySpec.bufferMax | 0 |
      And the pool has the fields
        | status.total | (present) |
      When this manifest is applied
        """yaml
        apiVersion: sandbox.opensandbox.io/v1alpha1
        kind: BatchSandbox
        metadata: {name: nightly, namespace: builds}
        spec: {poolRef: runners, replicas: 2}
        """
      Then sandbox "nightly" holds 2 pods
        | metadata.labels["sandbox.opensandbox.io/pool-name"] | runners |
      And sandbox "nightly" has the fields
        | status.replicas | 2 |
        | status.ready    | 2 |
      And the endpoints of sandbox "nightly" are the addresses of its pods
      And the pool has the fields
        | status.allocated | 2 |
      When sandbox "nightly" is deleted
      Then the pool has the fields
        | status.allocated | 0 |

  Rule: A batch that takes any pool gets the one with its image

    This is the test of automatic assignment by image among several Pools. Nothing is left out.

    @id:runners-chosen-by-image @feature:pool-choice
    Scenario: A batch that takes any pool gets the one of two that has its image
      Given the manifest "pool.yaml" is applied
        | spec.capacitySpec.bufferMin | 2 |
      And this manifest is applied
        """yaml
        apiVersion: sandbox.opensandbox.io/v1alpha1
        kind: Pool
        metadata: {name: linters, namespace: builds}
        spec:
          capacitySpec: {poolMin: 2, poolMax: 5, bufferMin: 2, bufferMax: 3}
          template:
            spec:
              containers:
                - {name: runner, image: example.invalid/linter:1}
        """
      And pool "runners" has at least 2 idle pods
        | status.phase | Running |
      When this manifest is applied
        """yaml
        apiVersion: sandbox.opensandbox.io/v1alpha1
        kind: BatchSandbox
        metadata: {name: release, namespace: builds}
        spec:
          poolRef: "*"
          replicas: 1
          template:
            spec:
              containers:
                - {name: job, image: example.invalid/runner:1}
        """
      Then sandbox "release" has the fields
        | spec.poolRef | runners |
