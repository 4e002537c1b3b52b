@api:opensandbox @feature:events
Feature: Events
  Events tell a person what the status does not. Their reasons and words are the controller's own.

  Rule: A grant is announced on the sandbox

    @id:event-on-grant
    Scenario: A sandbox that is granted a warm pod gets a Normal event
      Given a pool with 1 ready pod
      When sandbox "a" asks for 1 pod
      Then sandbox "a" has at least 1 event
        | type | Normal |

  Rule: What cannot go on gets a warning

    @id:warning-without-pool @feature:pool-choice
    Scenario: A sandbox whose image no pool has gets a Warning event
      Given a pool with 1 ready pod
      When sandbox "a" asks for 1 pod
        | pool  | *       |
        | image | other:1 |
      Then sandbox "a" has at least 1 warning

    @id:warning-over-quota
    Scenario: A direct sandbox whose pod a quota refuses gets a Warning event
      When every write to create a pod is refused by a quota
      And direct sandbox "a" asks for 1 pod
      Then sandbox "a" has at least 1 warning

    @id:warning-on-refused-deletion
    Scenario: A shrinking pool that a webhook forbids to delete its pod gets a Warning event
      Given a pool with 1 ready pod
      When every write to delete a pod is refused by a webhook
      And the pool is changed
        | buffer | 0 |
        | size   | 0 |
      Then the pool has at least 1 warning
      When the faults stop
      Then the pool has 0 pods
