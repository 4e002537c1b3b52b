@api:agent-sandbox
Feature: Objects that need nothing more
  Each write costs the API server, and wakes every watcher.

  Rule: Nothing is written while nothing has changed

    @id:as-no-needless-writes @feature:resilience
    Scenario: A controller that restarts among settled objects of every kind edits none of them
      Given a template is created
        | service | true          |
        | volume  | data          |
        | ports   | 8080, 53/UDP  |
        | labels  | a=1, b=2, c=3 |
      And a pool with 1 ready member
        | update strategy | Recreate |
      And claim "a" is ready
        | annotations | a=1, b=2, c=3 |
      And sandbox "suspended" is created
        | mode | Suspended |
      And sandbox "expired" is created
        | shutdown | 60 seconds ago |
      And the pool has 1 ready member
      When the controller restarts
      Then the controller sends no write to edit a sandbox
      And the controller sends no write to edit a claim
      And the controller sends no write to edit a pool
      And the controller sends no write to edit a template
      And the controller sends no write to edit a pod
      And the controller sends no write to edit a service
      And the controller sends no write to edit a network policy

    @id:as-policy-no-rewrite @feature:resilience
    Scenario: A network policy is not rewritten because the server filled in a default in its rules
      Given a template is created
        | ingress port | 8080 |
      And the cluster has 1 network policy
      When the template is touched
      Then the controller sends no write to edit a network policy

  Rule: What is being deleted gets no new children

    @id:as-terminating-owners
    Scenario: A sandbox, claim, pool or template that is being deleted gets no new children
      Given a template is created
      And a pool with 1 ready member
        | metadata.finalizers[+] | example.com/someone-else |
      And template "held" is created
        | metadata.finalizers[+] | example.com/someone-else |
      And pool "empty" with 0 ready members
      And claim "a" is ready
        | pool                   | empty                    |
        | metadata.finalizers[+] | example.com/someone-else |
      And sandbox "plain" is ready
        | metadata.finalizers[+] | example.com/someone-else |
      When the pool is deleted
      And template "held" is deleted
      And claim "a" is deleted
      And sandbox "plain" is deleted
      And the controller has had time to act
      And any sandbox of the pool is deleted
      And any network policy of template "held" is deleted
      And any sandbox of claim "a" is deleted
      And any pod of sandbox "plain" is deleted
      And the controller has outlasted its timers
      Then the cluster has 0 pods
      And template "held" owns 0 network policies

    @id:as-foreground-deletion
    Scenario: A claim and its pool that are deleted in the foreground go, with no second sandbox made
      Given a pool with 1 ready member
      And claim "a" is ready
      And the pod of claim "a" is slow to terminate
      When claim "a" is deleted
        | propagation | Foreground |
      Then claim "a" never owns more than 1 sandbox
      When that pod finishes terminating
      And the pool is deleted
        | propagation | Foreground |
      Then the cluster has 0 pods
      And claim "a" goes away
      And the pool goes away
