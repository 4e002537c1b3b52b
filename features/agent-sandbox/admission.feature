@api:agent-sandbox
Feature: Writes that the cluster refuses
  Quotas and webhooks say no for a while, and a namespace that is being deleted says no for good.

  Rule: A sandbox is not ready while a child is refused, and becomes so once it is admitted

    @id:as-pod-refused
    Scenario: A sandbox whose pod a webhook refuses is not ready until the pod is let in
      When every write to create a pod is refused by a webhook
      And sandbox "a" is created
      And the fault fires
      Then sandbox "a" has the fields
        | status.conditions[type=Ready].status | "False" |
      When the faults stop
      Then sandbox "a" becomes ready

    @id:as-pod-invalid
    Scenario: A sandbox whose pod template has an invalid label is not ready until that is corrected
      When sandbox "a" is created
        | labels | team=red and blue |
      Then sandbox "a" has the fields
        | status.conditions[type=Ready].status | "False" |
      When sandbox "a" is changed
        | labels | team=red |
      Then sandbox "a" becomes ready

    @id:as-child-refused
    Scenario: A sandbox whose service or volume a quota refuses is not ready until that is let in
      When every write to create a service is refused by a quota
      And every write to create a volume is refused by a quota
      And sandbox "a" is created
        | service | true |
      And sandbox "b" is created
        | volume | data |
      Then every sandbox has the fields
        | status.conditions[type=Ready].status | "False" |
      When the faults stop
      Then sandbox "a" has a headless service for its pod alone
      And sandbox "b" owns 1 volume
      And the cluster has 2 sandboxes, all ready

  Rule: A claim comes through, whichever of its writes fail

    @id:as-cold-start-refused
    Scenario: A claim on an empty pool becomes ready though a quota refuses its sandbox and pod at first
      Given a pool with 0 ready members
      When the next 2 writes to create a sandbox are refused by a quota
      And the next 2 writes to create a pod are refused by a quota
      And claim "a" is created
      Then claim "a" becomes ready

    @id:as-first-writes-refused
    Scenario: A claim gets the only member though its reservation and adoption are refused at first
      Given a pool with 1 ready member
      And new pods stay pending
      When the next 2 writes to reserve a member are refused with 500
      And the next 2 writes to sandbox "m1" are refused with 500
      And claim "a" is created
      Then claim "a" gets sandbox "m1"

  Rule: A create that a terminating namespace refuses is not hammered

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/1617
    @id:as-namespace-terminating @feature:resilience
    Scenario: A sandbox whose pod a terminating namespace refuses does not retry in a rush
      When every write to create a pod is refused by a terminating namespace
      And sandbox "a" is created
      Then the fault fires at most 5 times in its first 6 seconds
