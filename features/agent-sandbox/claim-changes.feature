@api:agent-sandbox
Feature: Changes under a claim's feet
  The pool, the template, the member and the claim itself may change at any moment.

  Rule: A claim draws on the pool that it names now, and keeps what it has

    @id:as-claim-repointed
    Scenario: A claim that is pointed to a new pool draws on it only while it has no sandbox
      Given a pool with 1 ready member
      And pool "third" with 1 ready member
      And claim "a" is created
        | pool | missing |
      When claim "a" is changed
        | pool | pool |
      Then claim "a" gets sandbox "m1"
      When claim "a" is changed
        | pool | third |
      And the controller has outlasted its timers
      Then claim "a" gets sandbox "m1"

    @id:as-template-deleted
    Scenario: A claim and a pool's member stay ready when their template is deleted
      Given a pool with 1 ready member
        | update strategy | Recreate |
      And claim "a" is ready
      And the pool has 1 ready member
      When the template is deleted
      And the controller has had time to act
      And claim "a" is touched
      And the pool is touched
      Then claim "a" becomes ready
      And the pool has 1 ready member

    @id:as-claim-keeps-policy @feature:resilience
    Scenario: A claimed pod keeps its network policy when the pool names another template
      Given a pool with 0 ready members
      And claim "a" is ready
      And template "next" is created
      When the pool is changed
        | template | next |
      And the controller has had time to act
      And claim "a" is touched
      And the controller has outlasted its timers
      Then the network policy of the template selects the pods of claim "a"

  Rule: A claim is not ready once its pod is gone

    @id:as-claim-sandbox-leaving @feature:resilience
    Scenario: A claim is not ready once its pod is gone, though a finalizer holds its deleted sandbox
      Given a pool with 0 ready members
      And claim "a" is ready
      And the sandbox of claim "a" is changed
        | metadata.finalizers[+] | example.com/someone-else |
      When the sandbox of claim "a" is deleted
        | propagation | Foreground |
      Then that pod goes away
      And claim "a" reports
        | Ready | False |

  Rule: A reservation is no right to a sandbox

    @id:as-reservation-void
    Scenario: A claim that has reserved another pool's member, a stranger's or a missing one starts cold
      Given a pool with 1 ready member
      And pool "empty" with 0 ready members
      And sandbox "theirs" belongs to someone else
      When claim "a" is created
        | pool             | empty |
        | reserved sandbox | m1    |
      And claim "b" is created
        | pool             | empty  |
        | reserved sandbox | theirs |
      And claim "c" is created
        | pool             | empty   |
        | reserved sandbox | missing |
      Then claim "a" starts cold
      And claim "b" starts cold
      And claim "c" starts cold

  Rule: A claim whose member slips away during the adoption gets another sandbox

    @id:as-member-slips-away
    Scenario Outline: A claim whose member is <fate> during the adoption gets another sandbox
      Given a pool with 1 ready member
      When the next write to adopt a member is held back
      And claim "a" is created
      And the fault fires
      And sandbox "m1" <event>
      And the next write to change a claim is refused with 500
      And the held write goes through
      Then claim "a" becomes ready without sandbox "m1"

      Examples:
        | fate    | event                   |
        | deleted | is deleted              |
        | taken   | belongs to someone else |

    @id:as-claim-recreated-midway
    Scenario: A claim that is deleted and made again during its reservation still gets the member
      Given a pool with 1 ready member
      And new pods stay pending
      When the next write to reserve a member is held back
      And claim "a" is created
      And the fault fires
      And claim "a" is deleted
      And claim "a" is created
      And the faults stop
      Then claim "a" gets sandbox "m1"

  Rule: A pod that is being deleted makes no claim ready

    @id:as-select-pod-terminating @feature:resilience
    Scenario: A claim does not report ready on a member's pod that is being deleted
      Given a pool with 1 ready member
      And new pods stay pending
      And the pod of sandbox "m1" is slow to terminate
      And that pod is deleted
      And the controller has had time to act
      When claim "a" is created
      Then claim "a" never reports
        | Ready | True |
      When that pod finishes terminating
      And the waiting pods become ready
      Then claim "a" becomes ready without that pod

  Rule: A claim does not wait for its watch to echo its own writes

    @id:as-lag-own-adoption @feature:ready-lag
    Scenario: A claim that adopts its reserved member becomes ready while the watch of sandboxes lags
      Given a pool with 1 ready member
      When the controller's watch of sandboxes is held back
      And claim "a" is created
        | reserved sandbox | m1 |
      Then claim "a" becomes ready

    @id:as-stale-cold-start @feature:resilience
    Scenario: A claim starts cold and becomes ready though the watch of sandboxes lags behind it
      Given a pool with 0 ready members
      When the controller's watch of sandboxes is held back
      And claim "a" is created
      And the controller has had time to act
      And claim "a" is touched
      Then claim "a" starts cold
      When the faults stop
      Then claim "a" becomes ready
