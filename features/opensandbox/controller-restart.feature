@api:opensandbox
Feature: Controller restart
  All that a controller needs to know is in the API, so it can be killed at any time.

  Rule: Grants survive a restart

    @id:restart-keeps-grants
    Scenario: A new sandbox asks for more than is idle
      Given a pool with 3 ready pods
      And sandbox "a" is ready with 2 pods
      When the controller restarts
      And sandbox "b" asks for 3 pods
      Then sandbox "b" never holds more than 1 pod
      And sandbox "a" keeps every pod of sandbox "a"

    @id:restart-after-grant
    Scenario: The controller dies before it hears that its grant went through
      Given a pool with 2 ready pods
      When the controller is killed just after the next write to publish a grant
      And sandbox "a" asks for 1 pod
      And the fault fires
      And sandbox "b" asks for 1 pod
      Then every sandbox becomes ready with 1 pod
      # Whichever pod it could be granted is held.
      When sandbox "c" asks for 1 pod
      Then sandbox "c" never holds more than 0 pods

  Rule: What happened meanwhile is acted on after a restart

    @id:restart-catches-up
    Scenario: One sandbox is deleted and another created while the controller is down
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      When the controller stops
      And sandbox "a" is deleted
      And sandbox "b" asks for 1 pod
      And the controller starts
      Then sandbox "a" goes away
      And sandbox "b" becomes ready without that pod

    @id:restart-during-release
    Scenario: The controller dies between deleting a pod and recording its release
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      When the controller is killed just after the next write to delete a pod
      And sandbox "a" is deleted
      Then sandbox "a" goes away
      And the pool has 1 idle pod
