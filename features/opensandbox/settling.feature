@api:opensandbox @feature:resilience
Feature: Coming to rest
  Once its clients stop, a controller brings everything to what they last asked for, and then does nothing.

  Rule: The last edit wins, however quickly it follows the others

    @id:settles-after-edits
    Scenario: A pool and two sandboxes that are edited in quick succession reach their desired state
      Given a pool with 2 ready pods
      And direct sandbox "b" is ready with 1 pod
      When sandbox "a" asks for 1 pod
      And sandbox "a" is scaled to 2 pods
      And sandbox "b" is scaled to 2 pods
      And the pool is changed
        | buffer | 1       |
        | size   | 0 to 10 |
      Then every object reaches its desired state

  Rule: A controller with nothing to do writes nothing

    @id:quiet-at-rest
    Scenario: The controller stops writing once a sandbox is served and its pool is at rest
      Given a pool with 2 ready pods
      When sandbox "a" asks for 1 pod
      Then sandbox "a" becomes ready with 1 pod
      And the controller stops writing
