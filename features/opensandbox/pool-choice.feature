@api:opensandbox @feature:pool-choice
Feature: Automatic pool choice
  The controller replaces a poolRef of "*" with a pool of the sandbox's namespace. The sandbox's template,
  if it has one, says what the pool must offer.

  Rule: Only a pool that fits the sandbox's template is chosen

    @id:choice-filter
    Scenario Outline: The pools differ in <case>
      Given pool "first" offers 1 pod with
        | <offer> | <unfit> |
      And pool "second" offers 1 pod with
        | <offer> | <fit> |
      And pool "third" offers 1 pod with
        | <offer> | <unfit> |
      When sandbox "a" asks any pool for 1 pod
        | <need> | <needed> |
      Then pool "second" is chosen for sandbox "a"

      Examples:
        | case          | offer         | unfit    | fit      | need          | needed   |
        | image         | image         | node:1   | python:3 | image         | python:3 |
        | requests      | cpu           | 200m     | 1        | cpu           | 500m     |
        | node selector | node selector | disk=hdd | disk=ssd | node selector | disk=ssd |
        | labels        | label         | gpu=no   | gpu=yes  | node affinity | gpu=yes  |

    @id:choice-none-fits
    Scenario: The only pool that fits is in another namespace
      Given pool "near" offers 1 pod with
        | image | node:1 |
      And pool "other/far" offers 1 pod with
        | image | python:3 |
      When sandbox "a" asks any pool for 1 pod
        | image | python:3 |
      Then no pool is ever chosen for sandbox "a"

  Rule: Of the pools that fit, the one with the smallest share of held pods is chosen

    @id:choice-least-allocated
    Scenario: One pool has more idle pods, and the other a smaller share held
      Given pool "big" with 4 ready pods
      And pool "small" with 1 ready pod
      And sandbox "b" is ready with 1 pod
        | pool | big |
      When sandbox "a" asks any pool for 1 pod
      Then pool "small" is chosen for sandbox "a"

  Rule: The sandbox gets its pods from the chosen pool

    @id:choice-late-pool
    Scenario: It has no template, and the pool comes later
      Given sandbox "a" asks any pool for 1 pod
      When a pool is created
      Then sandbox "a" becomes ready with 1 pod

    @id:choice-with-template
    Scenario: It has a template
      Given a pool offers 1 pod with
        | image | python:3 |
      When sandbox "a" asks any pool for 1 pod
        | image | python:3 |
      Then sandbox "a" becomes ready with 1 pod

  Rule: A sandbox that waits for a pool still expires on time

    @id:choice-expiry @slow
    Scenario: No pool comes, for long enough that retries are far apart
      When sandbox "a" asks any pool for 1 pod
        | expires | in 11 seconds |
      Then sandbox "a" is deleted within 5 seconds of its expiry time
