@api:opensandbox
Feature: Shard patches
  A direct sandbox may give a strategic merge patch for each pod index.

  Rule: Each pod gets the patch of its index

    @id:shard-patches
    Scenario: Each pod of a direct sandbox gets the shard patch of its index, if there is one
      When direct sandbox "a" asks for 3 pods
        | image        | sandbox.invalid/main:1 |
        | shard images | first:1, second:1      |
      Then every pod of sandbox "a" has the fields
        | spec.containers[0].image | (in turn first:1, second:1, sandbox.invalid/main:1) |

    @id:shard-patch-removes @feature:resilience
    Scenario: A null in a shard patch removes a label of the template from that pod alone
      When direct sandbox "a" asks for 2 pods
        | shard 0 drops label | example.com/team |
      Then sandbox "a" has 2 pods
      And only pod 1 of sandbox "a" has the label example.com/team
