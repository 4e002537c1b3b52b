@api:opensandbox
Feature: Grants
  A sandbox that names a pool is granted pods of that pool. The grant is recorded in the sandbox's
  alloc-status annotation. Which pod goes to which sandbox is the controller's choice.

  Rule: A sandbox is granted as many warm pods as it asks for

    @id:grant-warm-pods
    Scenario Outline: A sandbox that asks for <pods> of 3 warm pods is served while no new pod can start
      Given a pool with 3 ready pods
      And new pods stay pending
      When sandbox "a" asks for <pods> pods
      Then sandbox "a" becomes ready with <pods> pods

      Examples:
        | pods |
        | 1    |
        | 3    |

    @id:grant-on-scale-up
    Scenario: A pooled sandbox that grows from one pod to three is granted more, and keeps the first
      Given a pool with 3 ready pods
      And sandbox "a" is ready with 1 pod
      And we note the pod of sandbox "a"
      When sandbox "a" is scaled to 3 pods
      Then sandbox "a" becomes ready with 3 pods
      And sandbox "a" is served by that pod

  Rule: Sandboxes that wait for several pods each get their own

    @id:grant-competing-sandboxes
    Scenario: Ten sandboxes that wait for the same pool's pods each get two of their own
      Given new pods stay pending
      And a pool is created
        | buffer | 0 to 20 |
        | size   | 20      |
      And 10 pooled sandboxes are created at once
        | spec.replicas | 2 |
      And the pool has 20 pods
      When the waiting pods become ready
      Then every sandbox becomes ready with 2 pods

  Rule: Only a ready pod is granted

    @id:grant-waits-for-ready
    Scenario: A pool's running pod is not granted until it is ready
      Given new pods run but stay unready
      And a pool is created
        | size | 1 |
      And the pool has 1 pod
      When sandbox "a" asks for 1 pod
      Then sandbox "a" never holds more than 0 pods
      When the waiting pods become ready
      Then sandbox "a" becomes ready with 1 pod

    @id:grant-skips-spoilt-pod
    Scenario Outline: An idle pod that <accident> is not granted
      Given a pool with 1 ready pod
      # Or a replacement could be picked by luck.
      And new pods stay pending
      And an idle pod is slow to terminate
      And that pod <accident>
      When sandbox "a" asks for 1 pod
      Then sandbox "a" is never granted that pod

      Examples:
        | case        | accident      |
        | unready     | turns unready |
        | terminating | is deleted    |

  Rule: Pools are kept apart

    @id:grant-from-own-pool
    Scenario: A sandbox on an empty pool is not granted another pool's idle pod
      Given pool "full" with 1 ready pod
      And a pool is created
        | size | 0 |
      When sandbox "a" asks for 1 pod
      Then sandbox "a" never holds more than 0 pods

    @id:grant-per-namespace
    Scenario: Pools of the same name in two namespaces keep their grants and counts apart
      Given a pool with 2 ready pods
      And pool "other/pool" with 2 ready pods
      And sandbox "a" is ready with 1 pod
      When sandbox "other/a" asks for 2 pods
      Then sandbox "other/a" becomes ready with 2 pods
      And pool "other/pool" reports
        | allocated | 2 |
        | available | 0 |
      And the pool reports
        | allocated | 1 |
        | available | 1 |
      # The only idle pod is now one of the wrong namespace.
      When sandbox "other/b" asks for 1 pod
      Then sandbox "other/b" never holds more than 0 pods

  Rule: A refused grant is tried again

    @id:grant-refused
    Scenario: A sandbox is served though the write that publishes its grant is refused twice
      Given a pool with 1 ready pod
      When the next 2 writes to publish a grant are refused with 500
      And sandbox "a" asks for 1 pod
      Then sandbox "a" becomes ready with 1 pod
