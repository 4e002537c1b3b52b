@api:opensandbox
Feature: Rebinding after a pod is lost
  A sandbox whose pod dies gets another from its pool. Deleted, terminating, Failed and Succeeded pods are
  dead; an unready pod is not. Some would replace a pod only until its sandbox is first ready, since a
  delivered sandbox has lost its state anyway. That half is the feature rebind-early.
  https://github.com/opensandbox-group/OpenSandbox/pull/953

  Rule: A pod that dies before its sandbox is first ready is replaced

    @id:rebind-before-ready @feature:rebind-early
    Scenario: A sandbox whose pod is deleted before it first reports ready gets another from its pool
      Given a pool with 2 ready pods
      And every write to update sandbox status is refused with 500
      And sandbox "a" asks for 1 pod
      And sandbox "a" holds 1 pod
      When the pod of sandbox "a" is deleted
      And the controller has had time to act
      And the faults stop
      Then sandbox "a" becomes ready without that pod

  @feature:rebind
  Rule: A dead pod is replaced, and recorded as released once

    @id:rebind-deleted-pod
    Scenario: A sandbox whose pod is deleted gets another from its pool
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 1 pod
      When the pod of sandbox "a" is deleted
      Then sandbox "a" becomes ready without that pod
      And sandbox "a" records that pod as released
      And the endpoints of sandbox "a" are the addresses of its pods

    @id:rebind-terminating-pod
    Scenario: A sandbox gets another pod from its pool while its deleted one is still terminating
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 1 pod
      And the pod of sandbox "a" is slow to terminate
      When that pod is deleted
      Then sandbox "a" becomes ready without that pod
      And the endpoints of sandbox "a" are the addresses of its pods

    @id:rebind-finished-pod
    Scenario Outline: Under <strategy>, a sandbox whose pod <ends> gets another from its pool
      Given a pool with 2 ready pods
        | recycle | <strategy> |
      And sandbox "a" is ready with 1 pod
      When the pod of sandbox "a" <ends>
      Then sandbox "a" becomes ready without that pod
      And sandbox "a" records that pod as released
      And the endpoints of sandbox "a" are the addresses of its pods

      Examples:
        | case        | ends               | strategy |
        | failed      | fails              | Delete   |
        | succeeded   | runs to completion | Delete   |
        | failed-noop | fails              | Noop     |

    @id:rebind-failed-pod-not-reused
    Scenario: Under Noop, a sandbox whose pod fails gets another though its pool has room for only one
      Given a pool with 1 ready pod
        | recycle | Noop |
      And sandbox "a" is ready with 1 pod
      When the pod of sandbox "a" fails
      Then sandbox "a" becomes ready without that pod

    @id:rebind-one-of-several
    Scenario: A sandbox that loses one of two pods gets another from its pool, and keeps the first
      Given a pool with 3 ready pods
      And sandbox "a" is ready with 2 pods
      When the last pod of sandbox "a" is deleted
      Then sandbox "a" becomes ready without that pod
      And sandbox "a" keeps the first pod of sandbox "a"

    @id:rebind-without-idle-pod
    Scenario: A sandbox that loses its pod while none is idle gets the next that turns ready
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      And new pods stay pending
      When the pod of sandbox "a" is deleted
      Then sandbox "a" records that pod as released
      When the waiting pods become ready
      Then sandbox "a" becomes ready without that pod
      And the pool reports
        | allocated | 1 |

  @feature:rebind
  Rule: A released pod uses no slot

    @id:rebind-repeated-losses
    Scenario: A sandbox that loses three pods in a row gets another from its pool each time
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 1 pod
      When the pod of sandbox "a" is deleted
      Then sandbox "a" becomes ready without that pod
      When the pod of sandbox "a" is deleted
      Then sandbox "a" becomes ready without that pod
      When the pod of sandbox "a" is deleted
      Then sandbox "a" becomes ready without that pod

    @id:rebind-beside-living-released-pod @feature:scale-down
    Scenario: A sandbox's lost pod is replaced though a pod that it gave up lives on with another
      Given a pool with 2 ready pods
        | recycle | Noop |
      And sandbox "a" is ready with 2 pods
      And sandbox "a" is scaled to 1 pod
      And sandbox "b" is ready with 1 pod
      When the pod of sandbox "a" is deleted
      Then sandbox "a" becomes ready without that pod

    @id:rebind-then-delete
    Scenario: A sandbox that is deleted while it waits for a replacement pod goes away
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      And new pods stay pending
      When the pod of sandbox "a" is deleted
      Then sandbox "a" records that pod as released
      When sandbox "a" is deleted
      Then sandbox "a" goes away

  @feature:rebind
  Rule: A pod that merely loses readiness is not replaced

    @id:rebind-keeps-unready-pod
    Scenario: A sandbox keeps a pod that merely turns unready, though an idle one is at hand
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 1 pod
      When the pod of sandbox "a" turns unready
      Then sandbox "a" keeps that pod
      And sandbox "a" never holds more than 1 pod
