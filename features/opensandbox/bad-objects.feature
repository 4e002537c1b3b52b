@api:opensandbox @feature:resilience
Feature: Malformed objects
  Admission checks neither annotations nor templates, so any client can store one that makes no sense.

  Rule: A malformed sandbox harms no other object

    # https://github.com/opensandbox-group/OpenSandbox/pull/1618
    @id:bad-release-request
    Scenario: A pool still grows while one sandbox's alloc-release is not JSON
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      And sandbox "a" is changed
        | raw alloc-release | {not json |
      When the pool is changed
        | buffer | 0 to 3 |
        | size   | 3      |
      Then the pool has 3 pods

    @id:bad-record-at-start
    Scenario: A controller that starts while one sandbox's alloc-status is not JSON still serves others
      Given pool "p" with 1 ready pod
      And the controller stops
      And sandbox "bad" asks for 1 pod
        | raw alloc-status | {not json |
      When the controller starts
      And sandbox "a" asks for 1 pod
        | pool | p |
      Then sandbox "a" becomes ready with 1 pod

    @id:bad-record-keeps-grants
    Scenario: A controller that starts while one sandbox's alloc-status is not JSON grants no held pod
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      And the controller stops
      And sandbox "bad" asks for 1 pod
        | pool             | elsewhere |
        | raw alloc-status | {not json |
      When the controller starts
      And sandbox "b" asks for 1 pod
      Then sandbox "b" never holds more than 0 pods

    @id:bad-template
    Scenario: A direct sandbox becomes ready though another's template has a field of the wrong type
      Given direct sandbox "bad" asks for 1 pod
        | raw containers | not a list |
      When direct sandbox "a" asks for 1 pod
      Then sandbox "a" becomes ready with 1 pod
