@api:agent-sandbox
Feature: Starting up and coming to rest
  Nothing is reported before it is so, and nothing stays once it is of no use.

  Rule: Nothing is Ready until its pod is

    @id:as-ready-waits-for-pod
    Scenario: A claim is not ready until its running pod passes its probes
      Given a pool with 0 ready members
      And new pods run but stay unready
      When claim "a" is created
      Then claim "a" starts cold
      And claim "a" never reports
        | Ready | True |
      When the waiting pods become ready
      Then claim "a" becomes ready

  Rule: What the controller makes goes with what it was made for

    @id:as-nothing-leaked @feature:resilience
    Scenario: Deleting a claim, its pool and their template leaves nothing behind
      Given a template is created
        | service | true |
        | volume  | data |
      And a pool with 1 ready member
      And claim "a" is ready
      When claim "a" is deleted
      And the pool is deleted
      And the template is deleted
      Then nothing is leaked
