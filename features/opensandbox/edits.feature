@api:opensandbox
Feature: Edits in mid-life
  Nothing in a sandbox's or a pool's spec is immutable.

  Rule: A direct pod is built from the spec as it is then, and is not replaced for a later one

    @id:edit-direct-template
    Scenario: A direct sandbox's new image and shard patch reach its new pods, and spare the old one
      Given direct sandbox "a" is ready with 1 pod
        | image | old:1 |
      When sandbox "a" is changed
        | image             | new:1                                                                     |
        | spec.shardPatches | [{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {metadata: {labels: {tenth: x}}}] |
        | spec.replicas     | 12                                                                        |
      Then sandbox "a" becomes ready with 12 pods
      And only pod 10 of sandbox "a" has the label tenth
      And the first pod of sandbox "a" has the fields
        | spec.containers[0].image | old:1 |
      And the last pod of sandbox "a" has the fields
        | spec.containers[0].image | new:1 |

  Rule: A sandbox of no replicas gets no pod until it asks for one

    @id:edit-from-zero
    Scenario: A direct or pooled sandbox of no replicas gets a pod only when it asks for one
      Given a pool with 1 ready pod
      When sandbox "a" asks for 0 pods
      And direct sandbox "b" asks for 0 pods
      Then every sandbox has the fields
        | status.observedGeneration | 1 |
        | status.replicas           | 0 |
      And the pool has 1 idle pod
      When every sandbox is changed
        | spec.replicas | 1 |
      Then every sandbox becomes ready with 1 pod

  Rule: A sandbox draws on the pool that it names now

    @id:edit-pool-while-waiting
    Scenario: A waiting sandbox is served once its mistyped pool name is corrected
      Given pool "right" with 1 ready pod
      And sandbox "a" asks for 1 pod
        | pool | wrong |
      When sandbox "a" is changed
        | pool | right |
      Then sandbox "a" becomes ready with 1 pod

    @id:edit-pool-while-holding @feature:resilience
    Scenario Outline: A sandbox whose pool name is <case> while it holds a pod can be deleted, with that pod
      Given a pool with 1 ready pod
      And pool "second" with 1 ready pod
      And sandbox "a" is ready with 1 pod
      And we note the pod of sandbox "a"
      And sandbox "a" is changed
        | spec.poolRef | <name> |
      When sandbox "a" is deleted
      Then sandbox "a" goes away
      And that pod goes away
      And the pool has 1 idle pod

      Examples:
        | case    | name                                     |
        | changed | (same as metadata.name of pool "second") |
        # https://github.com/opensandbox-group/OpenSandbox/pull/809
        | removed | (absent)                                 |

  Rule: A pod is recycled by the strategy that its pool has when it comes back

    @id:edit-recycle-strategy
    Scenario: A returned pod is deleted if its pool dropped the Noop strategy while the pod was held
      Given a pool with 1 ready pod
        | recycle | Noop |
      And sandbox "a" is ready with 1 pod
      And the pool is changed
        | spec.recycleStrategy | (absent) |
      And the controller has seen the change to the pool
      When sandbox "a" is deleted
      Then that pod goes away

  @feature:resilience
  Rule: A pool that can make no more pods still takes back those that it has

    @id:edit-pool-template-removed
    Scenario: A pool whose template is removed still takes back the pod of a deleted sandbox
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      And the pool is changed
        | spec.template | (absent) |
        | buffer        | 1        |
        | size          | 0 to 3   |
      When sandbox "a" is deleted
      Then sandbox "a" goes away
      And that pod goes away
