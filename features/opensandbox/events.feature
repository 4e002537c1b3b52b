@api:opensandbox @feature:events
Feature: Events
  Events tell a person what the status does not. Their reasons and words are the controller's own.

  Rule: A grant is announced on the sandbox

    @id:event-on-grant
    Scenario: A warm pod is granted
      Given a pool with 1 ready pod
      When sandbox "a" asks for 1 pod
      Then sandbox "a" has at least 1 event
        | type | Normal |

  Rule: What cannot go on gets a warning

    @id:warning-without-pool @feature:pool-choice
    Scenario: No pool has the sandbox's image
      Given a pool with 1 ready pod
      When sandbox "a" asks for 1 pod
        | pool  | *       |
        | image | other:1 |
      Then sandbox "a" has at least 1 warning

    @id:warning-over-quota
    Scenario: A quota refuses a direct sandbox's pod
      When every write to create a pod is refused by a quota
      And direct sandbox "a" asks for 1 pod
      Then sandbox "a" has at least 1 warning

    @id:warning-on-refused-deletion
    Scenario: A webhook forbids a shrinking pool to delete its pod
      Given a pool with 1 ready pod
      When every write to delete a pod is refused by a webhook
      And the pool is changed
        | buffer | 0 |
        | size   | 0 |
      Then the pool has at least 1 warning
      When the faults stop
      Then the pool has 0 pods
