@api:agent-sandbox
Feature: Which sandboxes a claim may get
  These hold under any order of selection.

  Rule: A ready member comes before one that is not

    @id:as-select-ready @slow
    Scenario: Claims get ready members before unready ones, whatever their age or node
      Given a pool with 0 ready members
      And the pool gains 3 members called "unready", unready on node a
      And the pool gains 1 member called "unready", unready on node b
      And the pool gains 9 members called "ready", ready on node b
      And the pool gains 1 member called "ready", ready on node c
      And the pool gains 1 member called "unready", unready on node c
      When 10 claims are created one after another
      Then those claims get members called "ready"

    @id:as-select-once-ready
    Scenario: Claims get ready members before those that were ready until their pods failed
      Given a pool with 0 ready members
      And the pool gains 6 members called "failed", ready on node a
      And every pod of the pool fails
      And the pool gains 7 members called "ready", ready on node a
      And the pool gains sandbox "newest", ready on node a
      And the pod of sandbox "newest" fails
      And the pool has taken note
      When 7 claims are created one after another
      Then those claims get members called "ready"

  Rule: A dead member is not handed out

    @id:as-select-terminating
    Scenario: A claim does not get a member that is being deleted
      Given a pool with 1 ready member
      And sandbox "m1" is changed
        | metadata.finalizers[+] | example.com/someone-else |
      And sandbox "m1" is deleted
      # Or a replacement could be picked by luck.
      And the pool is changed
        | replicas | 0 |
      And the pool has taken note
      When claim "a" is created
      Then claim "a" becomes ready without sandbox "m1"

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/1513
    @id:as-select-failed @feature:resilience
    Scenario: A claim does not get a member whose pod has failed
      Given a pool with 1 ready member
      And the pod of sandbox "m1" fails
      And the pool has taken note
      When claim "a" is created
      And claim "a" has chosen within the members' grace period
      Then claim "a" becomes ready without sandbox "m1"

  Rule: A claim takes nothing but members of its own pool

    @id:as-select-other-pool
    Scenario: A claim on an empty pool takes no member of another pool with the same template
      Given a pool with 0 ready members
      And pool "second" with 1 ready member
      When claim "a" is created
      Then claim "a" starts cold

    @id:as-select-other-namespace
    Scenario: A claim takes no member of a pool of the same name in another namespace
      Given a pool with 0 ready members
      And pool "other/pool" with 1 ready member
      When claim "a" is created
      Then claim "a" starts cold
      When claim "other/a" is created
      Then claim "other/a" starts warm

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/875
    @id:as-select-impostor
    Scenario: A claim does not get a hand-made sandbox that looks like a member
      Given a pool with 0 ready members
      And sandbox "fake" poses as a member of the pool
      And sandbox "fake" becomes ready
      When claim "a" is created
      Then claim "a" starts cold

    @id:as-select-taken-over
    Scenario: A claim does not get a member that has changed hands but kept its labels
      Given a pool with 1 ready member
      And sandbox "m1" belongs to someone else
      # Or its replacement could win a tie, and hide the mistake.
      And the pool is changed
        | replicas | 0 |
      When claim "a" is created
      Then claim "a" becomes ready without sandbox "m1"

  Rule: A claim that loses the race for a member gets another sandbox

    # https://github.com/kubernetes-sigs/agent-sandbox/issues/431
    @id:as-race
    Scenario: Eight claims that race for three members all become ready, at least three of them warm
      Given a pool with 3 ready members
      When 8 claims are created at once
      Then every claim becomes ready, at least 3 of them warm

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/1129
    @id:as-race-lost
    Scenario: A claim that has reserved the sandbox of another claim gets a different one
      Given a pool with 0 ready members
      And claim "a" is ready
      And "won" stands for the sandbox of claim "a"
      When claim "b" is created
        | reserved sandbox | won |
      Then claim "b" becomes ready without sandbox "won"
      And claim "a" gets sandbox "won"
