@api:agent-sandbox @feature:events
Feature: Events
  What `kubectl describe` tells a person who wonders why.

  Rule: A claim's Events tell how it started and ended

    @id:as-events-claim
    Scenario: A claim gets Events when it starts or expires, and a warm start gets no Warning
      Given a pool with 1 ready member
      And pool "empty" with 0 ready members
      And claim "warm" is ready
      And claim "cold" is ready
        | pool | empty |
      When claim "cold" is changed
        | shutdown | 60 seconds ago |
      And claim "late" is created
        | shutdown | 60 seconds ago |
      Then claim "warm" has at least 1 event
      And claim "cold" has at least 2 events
      And claim "late" has at least 1 event
      And claim "warm" has no warnings

  Rule: What cannot go on without a person gets a Warning

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/1337
    @id:as-events-two-pods
    Scenario: A sandbox that has two pods gets a Warning event
      Given sandbox "a" is ready
      When pod "copy" is created
        | metadata.labels          | (same as metadata.labels of the pod of sandbox "a")          |
        | metadata.ownerReferences | (same as metadata.ownerReferences of the pod of sandbox "a") |
      Then sandbox "a" has at least 1 warning

    # https://github.com/kubernetes-sigs/agent-sandbox/issues/1570
    @id:as-events-no-template @feature:resilience
    Scenario: A pool whose template does not exist gets a Warning event
      When a pool is created
        | replicas | 1 |
      Then the pool has at least 1 warning

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/1266
    @id:as-events-no-room @feature:stuck-members @slow
    Scenario: A pool whose member finds no node throughout its grace period gets a Warning event
      Given a pool with 0 ready members
      And the pool gains sandbox "waiting", unscheduled
      And the pod of sandbox "waiting" is refused a node as Unschedulable
      And the pool gains sandbox "stuck", unready on node a
      Then sandbox "stuck" goes away after a grace period of 20 seconds
      And the pool has at least 1 warning
