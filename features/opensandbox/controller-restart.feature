@api:opensandbox
Feature: The record of grants across a restart
  A sandbox's annotations and finalizer hold all that a controller needs to know, so it can be killed at any time.

  Rule: Each pod of a grant survives a restart

    @id:restart-keeps-grants
    Scenario: A sandbox keeps both pods across a restart, though a new one asks for more than is idle
      Given a pool with 3 ready pods
      And sandbox "a" is ready with 2 pods
      When the controller restarts
      And sandbox "b" asks for 3 pods
      Then sandbox "b" never holds more than 1 pod
      And sandbox "a" keeps every pod of sandbox "a"

  Rule: What happened meanwhile is acted on after a restart

    @id:restart-catches-up
    Scenario: A restarted controller catches up on a sandbox deleted and one created while it was down
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      When the controller stops
      And sandbox "a" is deleted
      And sandbox "b" asks for 1 pod
      And the controller starts
      Then sandbox "a" goes away
      And sandbox "b" becomes ready without that pod

    @id:restart-during-release
    Scenario: A deleted sandbox goes away though the controller dies just after deleting its pod
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      When the controller is killed just after the next write to delete a pod
      And sandbox "a" is deleted
      Then sandbox "a" goes away
      And the pool has 1 idle pod
