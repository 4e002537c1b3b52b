@api:opensandbox
Feature: Releases across a restart
  A sandbox's finalizer and its record let a controller that was killed finish the return of its pods.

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
