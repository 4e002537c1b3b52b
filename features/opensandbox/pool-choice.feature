@api:opensandbox @feature:pool-choice
Feature: Automatic pool choice
  The controller replaces a poolRef of "*" with a pool of the sandbox's namespace. The sandbox's template,
  if it has one, says what the pool must offer.

  Rule: Only a pool that fits the sandbox's template is chosen

    @id:choice-filter
    Scenario Outline: The pools differ in <case>
      Given pool "first" with 1 ready pod
        | <offer> | <unfit> |
      And pool "second" with 1 ready pod
        | <offer> | <fit> |
      And pool "third" with 1 ready pod
        | <offer> | <unfit> |
      When sandbox "a" asks for 1 pod
        | pool   | *        |
        | <need> | <needed> |
      # No guess is right for this one.
      And sandbox "b" asks for 1 pod
        | pool   | *       |
        | <need> | <unmet> |
      Then sandbox "a" has the fields
        | spec.poolRef | (same as metadata.name of pool "second") |
      And sandbox "b" keeps the fields
        | spec.poolRef | "*" |

      Examples:
        | case          | offer         | unfit    | fit      | need          | needed   | unmet     |
        | image         | image         | node:1   | python:3 | image         | python:3 | ruby:3    |
        | requests      | cpu           | 200m     | 1        | cpu           | 500m     | 2         |
        | node selector | node selector | disk=hdd | disk=ssd | node selector | disk=ssd | disk=nvme |
        | labels        | label         | gpu=no   | gpu=yes  | node affinity | gpu=yes  | gpu=two   |

    @id:choice-none-fits
    Scenario: The only pool that fits is in another namespace
      Given pool "near" with 1 ready pod
        | image | node:1 |
      And pool "other/far" with 1 ready pod
        | image | python:3 |
      When sandbox "a" asks for 1 pod
        | pool  | *        |
        | image | python:3 |
      Then sandbox "a" keeps the fields
        | spec.poolRef | "*" |

  Rule: Of the pools that fit, the one with the smallest share of held pods is chosen

    # The smallest share is in turn 0 of 3, 1 of 5, 2 of 7, 1 of 3, 4 of 11 and 2 of 5.
    @id:choice-least-allocated
    Scenario: Each choice changes which of four pools has the smallest share held
      Given pool "big" with 11 ready pods
      And pool "small" with 3 ready pods
      And pool "large" with 7 ready pods
      And pool "medium" with 5 ready pods
      And sandbox "in-big" is ready with 4 pods
        | pool | big |
      And sandbox "in-large" is ready with 2 pods
        | pool | large |
      And sandbox "in-medium" is ready with 1 pod
        | pool | medium |
      When sandbox "a" asks for 1 pod
        | pool | * |
      Then sandbox "a" has the fields
        | spec.poolRef | (same as metadata.name of pool "small") |
      When sandbox "b" asks for 1 pod
        | pool | * |
      Then sandbox "b" has the fields
        | spec.poolRef | (same as metadata.name of pool "medium") |
      When sandbox "c" asks for 1 pod
        | pool | * |
      Then sandbox "c" has the fields
        | spec.poolRef | (same as metadata.name of pool "large") |
      When sandbox "d" asks for 1 pod
        | pool | * |
      Then sandbox "d" has the fields
        | spec.poolRef | (same as metadata.name of pool "small") |
      When sandbox "e" asks for 1 pod
        | pool | * |
      Then sandbox "e" has the fields
        | spec.poolRef | (same as metadata.name of pool "big") |
      When sandbox "f" asks for 1 pod
        | pool | * |
      Then sandbox "f" has the fields
        | spec.poolRef | (same as metadata.name of pool "medium") |

  Rule: The sandbox gets its pods from the chosen pool

    @id:choice-late-pool
    Scenario: It has no template, and the pool comes later
      Given sandbox "a" asks for 1 pod
        | pool | * |
      When a pool is created
      Then sandbox "a" becomes ready with 1 pod

    @id:choice-with-template
    Scenario: It has a template
      Given a pool with 1 ready pod
        | image | python:3 |
      When sandbox "a" asks for 1 pod
        | pool  | *        |
        | image | python:3 |
      Then sandbox "a" becomes ready with 1 pod

  Rule: A sandbox that waits for a pool still expires on time

    @id:choice-expiry @slow
    Scenario: No pool comes, for long enough that retries are far apart
      When sandbox "a" asks for 1 pod
        | pool    | *             |
        | expires | in 11 seconds |
      Then sandbox "a" is deleted within 5 seconds of its expiry time
