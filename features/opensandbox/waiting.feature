@api:opensandbox
Feature: Waiting on an empty pool
  A sandbox that cannot be served waits, and is served as soon as it can be.

  Rule: A pool grows for the sandboxes that wait

    @id:wait-pool-grows
    Scenario: A pool that keeps no buffer grows for a sandbox that waits
      Given a pool is created
        | buffer | 0      |
        | size   | 0 to 2 |
      When sandbox "a" asks for 2 pods
      Then sandbox "a" becomes ready with 2 pods

  Rule: A waiting sandbox is served without being touched

    @id:wait-for-returned-pod
    Scenario: A sandbox that waits on a full pool is served once another sandbox is deleted
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      When sandbox "b" asks for 1 pod
      Then sandbox "b" never holds more than 0 pods
      When sandbox "a" is deleted
      Then sandbox "b" becomes ready with 1 pod

    @id:wait-for-pool
    Scenario: A sandbox that is created before its pool is served once that exists
      Given sandbox "a" asks for 1 pod
      When a pool is created
        | size | 1 |
      Then sandbox "a" becomes ready with 1 pod
