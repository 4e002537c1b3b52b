@api:opensandbox
Feature: Expiry
  The controller deletes a sandbox once its expireTime has passed.

  Rule: A sandbox is deleted at its expiry time, and its pods go with it

    @id:expiry-on-time
    Scenario Outline: A <mode> sandbox is deleted at its expiry time, and its pod goes with it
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
    Scenario: A sandbox that is created past its expiry time is deleted
      When direct sandbox "a" asks for 1 pod
        | expires | 60 seconds ago |
      Then sandbox "a" goes away

    @id:expiry-after-restart
    Scenario: A sandbox expires by a time set while the controller was down, despite a refused delete
      Given direct sandbox "a" is ready with 1 pod
      And the controller stops
      When sandbox "a" is changed
        | expires | in 3 seconds |
      And the next write to delete a sandbox is refused with 500
      And the controller starts
      Then sandbox "a" goes away

  Rule: The latest expiry time is the one that counts

    @id:expiry-changed
    Scenario Outline: A sandbox whose expiry time is <case> is not deleted at the old time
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
    Scenario: A direct sandbox that is created past its expiry time never gets a pod
      When direct sandbox "a" asks for 1 pod
        | expires | 60 seconds ago |
      Then the cluster never has more than 0 pods, past or present
