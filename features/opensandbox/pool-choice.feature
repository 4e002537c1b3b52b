@api:opensandbox @feature:pool-choice
Feature: Automatic pool choice
  The controller replaces a poolRef of "*" with a pool of the sandbox's namespace. The sandbox's template,
  if it has one, says what the pool must offer.

  Rule: Only a pool that fits the sandbox's template is chosen

    @id:choice-filter
    Scenario Outline: Of pools that differ in <case>, only one that fits the sandbox is chosen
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

    @id:choice-affinity-operators
    Scenario: Each operator of a sandbox's node affinity narrows the choice of its pool
      Given pool "first" with 1 ready pod
        | label         | cores=9 |
        | node selector | gpu=yes |
      And pool "second" with 1 ready pod
        | label         | cores=16 |
        | node selector | disk=ssd |
      And pool "third" with 1 ready pod
        | label | cores=100 |
      When sandbox "greater" asks for 0 pods
        | pool          | *           |
        | node affinity | cores Gt 16 |
      And sandbox "between" asks for 0 pods
        | pool          | *                           |
        | node affinity | cores Gt 9 and cores Lt 100 |
      And sandbox "present" asks for 0 pods
        | pool          | *           |
        | node affinity | disk Exists |
      And sandbox "absent" asks for 0 pods
        | pool          | *                                      |
        | node affinity | gpu DoesNotExist and disk DoesNotExist |
      And sandbox "excluded" asks for 0 pods
        | pool          | *                                    |
        | node affinity | gpu NotIn yes and cores NotIn 100 12 |
      And sandbox "either" asks for 0 pods
        | pool          | *                            |
        | node affinity | gpu=no or cores In 64 100 12 |
      And sandbox "less" asks for 0 pods
        | pool          | *           |
        | node affinity | cores Lt 16 |
      And sandbox "too-few" asks for 0 pods
        | pool          | *          |
        | node affinity | cores Lt 9 |
      Then sandbox "greater" has the fields
        | spec.poolRef | (same as metadata.name of pool "third") |
      And sandbox "between" has the fields
        | spec.poolRef | (same as metadata.name of pool "second") |
      And sandbox "present" has the fields
        | spec.poolRef | (same as metadata.name of pool "second") |
      And sandbox "absent" has the fields
        | spec.poolRef | (same as metadata.name of pool "third") |
      And sandbox "excluded" has the fields
        | spec.poolRef | (same as metadata.name of pool "second") |
      And sandbox "either" has the fields
        | spec.poolRef | (same as metadata.name of pool "third") |
      And sandbox "less" has the fields
        | spec.poolRef | (same as metadata.name of pool "first") |
      And sandbox "too-few" keeps the fields
        | spec.poolRef | "*" |

    @id:choice-sums-requests
    Scenario: No pool is chosen whose pod requests less than a sandbox's containers do together
      Given pool "bare" with 1 ready pod
        | spec.template.spec.containers[0].resources | (absent) |
      And pool "modest" with 1 ready pod
        | cpu | 600m |
      When sandbox "a" asks for 1 pod
        | pool                                                              | *        |
        | cpu                                                               | 400m     |
        | spec.template.spec.containers[name=helper].image                  | helper:1 |
        | spec.template.spec.containers[name=helper].resources.requests.cpu | 400m     |
      Then sandbox "a" keeps the fields
        | spec.poolRef | "*" |

    @id:choice-none-fits
    Scenario: A sandbox chooses no pool when the only one that fits is in another namespace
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
    Scenario: Sandboxes that take any pool each get the one with the smallest share of held pods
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
    Scenario: A sandbox that takes any pool is served by one that is created later
      Given sandbox "a" asks for 1 pod
        | pool | * |
      When a pool is created
      Then sandbox "a" becomes ready with 1 pod

    @id:choice-with-template
    Scenario: A sandbox that has a template and takes any pool is served from the one that fits
      Given a pool with 1 ready pod
        | image | python:3 |
      When sandbox "a" asks for 1 pod
        | pool  | *        |
        | image | python:3 |
      Then sandbox "a" becomes ready with 1 pod

  Rule: A sandbox that waits for a pool still expires on time

    @id:choice-expiry @slow
    Scenario: A sandbox that has long waited for any pool is still deleted at its expiry time
      When sandbox "a" asks for 1 pod
        | pool    | *             |
        | expires | in 11 seconds |
      Then sandbox "a" is deleted within 5 seconds of its expiry time
