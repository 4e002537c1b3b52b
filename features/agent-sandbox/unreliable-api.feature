@api:agent-sandbox @feature:resilience
Feature: Claims and sandboxes on an unreliable API server
  Watches lag and replies get lost. Reservations, expiry and a sandbox's pod come to the same end.

  Rule: A sandbox outside any pool gets a new pod, though a watch missed the loss of the old one

    @id:as-watch-expired
    Scenario: A sandbox gets a new pod though the old one's deletion fell into a gap in the watch
      Given sandbox "a" is ready
      When the controller's watch of pods is held back
      And the pod of sandbox "a" vanishes
      And the fault fires
      And the controller's watch of pods expires
      And the faults stop
      Then sandbox "a" becomes ready without that pod

  Rule: A stale cache gives a claim no second sandbox

    # https://github.com/kubernetes-sigs/agent-sandbox/issues/418
    @id:as-stale-claim
    Scenario: A claim gets no second sandbox while the controller does not see its reservation
      Given a pool with 1 ready member
      And new pods stay pending
      When the next write to reserve a member is held back
      And claim "a" is created
      And the fault fires
      And the controller's watch of claims is held back
      And the held write goes through
      Then claim "a" never owns more than 1 sandbox
      When the faults stop
      Then claim "a" becomes ready

    @id:as-stale-lost-sandbox
    Scenario: A claim whose sandbox is deleted gets only one other while the watch of claims lags
      Given a pool with 2 ready members
      And claim "a" is ready
      And the pool has 2 ready members
      When the controller's watch of claims is held back
      And any sandbox of claim "a" is deleted
      Then claim "a" never owns more than 1 sandbox
      When the faults stop
      Then claim "a" becomes ready

  Rule: Nothing is ended on the word of a stale cache

    @id:as-stale-scale-down
    Scenario: A claim stays served when its pool shrinks before seeing that the member was claimed
      Given a pool with 1 ready member
      When the controller's watch of sandboxes is held back
      And claim "a" is created
      And the controller has had time to act
      And the pool is changed
        | replicas | 0 |
      And the controller has had time to act
      And the faults stop
      Then claim "a" becomes ready

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/1256
    @id:as-stale-status
    Scenario: A claim does not expire by a stale copy after its shutdown time is put off
      Given a pool with 0 ready members
      And claim "a" is ready
      And we note the pod of claim "a"
      And claim "a" is changed
        | shutdown | in 4 seconds |
      When the controller's watch of claims is held back
      And the shutdown of claim "a" is put off
      Then claim "a" never reports
        | reason | ClaimExpired |
      And that pod is never deleted

  Rule: A stale cache spares nothing that has expired

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/589
    @id:as-stale-expiry
    Scenario: A claim that expires before the controller sees its adoption still ends its sandbox
      Given a pool with 1 ready member
      When the controller's watch of sandboxes is held back
      And claim "a" is created
      And the controller has had time to act
      And claim "a" is changed
        | shutdown | 60 seconds ago |
      And the controller has had time to act
      And the faults stop
      Then the cluster has 1 sandbox

  Rule: A write whose reply is lost may have been applied

    @id:as-lost-reply-pod
    Scenario: A sandbox ends with one pod when the create's reply is lost and the watch lags
      Given sandbox "first" is ready
      When the controller's watch of pods is held back
      And the next write to create a pod is applied but unanswered
      And sandbox "a" is created
      And the fault fires
      And the controller has had time to act
      And the faults stop
      Then sandbox "a" becomes ready
      And the cluster has 2 pods
