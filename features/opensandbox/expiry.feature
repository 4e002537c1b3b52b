@api:opensandbox
Feature: Expiry
  The controller deletes a sandbox once its expireTime has passed.

  Rule: A sandbox is deleted at its expiry time, and its pods go with it

    @id:expiry-on-time
    Scenario Outline: A <mode> sandbox
      Given a pool with 1 ready pod
      And <mode> sandbox "a" is ready with 1 pod
      And we note the pod of sandbox "a"
      When sandbox "a" is changed
        | expires | in 2 seconds |
      Then sandbox "a" is deleted within 5 seconds of its expiry time
      And sandbox "a" goes away
      And that pod goes away

      Examples:
        | mode   |
        | direct |
        | pooled |

    @id:expiry-in-the-past
    Scenario: The time has passed already
      When direct sandbox "a" asks for 1 pod
        | expires | 60 seconds ago |
      Then sandbox "a" goes away

    @id:expiry-after-restart
    Scenario: The time is set while the controller is down, and the first deletion is refused
      Given direct sandbox "a" is ready with 1 pod
      And the controller stops
      When sandbox "a" is changed
        | expires | in 3 seconds |
      And the next write to delete a sandbox is refused with 500
      And the controller starts
      Then sandbox "a" goes away

  Rule: The latest expiry time is the one that counts

    @id:expiry-changed
    Scenario Outline: The time is <case>
      Given direct sandbox "a" is ready with 1 pod
      When sandbox "a" is changed
        | expires | in 4 seconds |
      And the controller has seen the change to sandbox "a"
      And sandbox "a" is changed
        | expires | <expires> |
      Then sandbox "a" is never deleted

      Examples:
        | case    | expires         |
        | moved   | in 3600 seconds |
        | removed | never           |

  @feature:resilience
  Rule: An expired sandbox gets no pods

    @id:expired-on-arrival
    Scenario: It is created with a time in the past
      When direct sandbox "a" asks for 1 pod
        | expires | 60 seconds ago |
      Then the cluster never has more than 0 pods, past or present
