@api:agent-sandbox @feature:long-names
Feature: Names of more than 63 characters
  An object's name may have 253 characters, but a label value or a Service's name only 63.

  Rule: A long name is no obstacle

    @id:as-long-sandbox
    Scenario: A sandbox with a name of 253 characters becomes ready
      Given "a" stands for a name of 253 characters
      When sandbox "a" is created
      Then sandbox "a" becomes ready

    @id:as-long-claim
    Scenario Outline: A claim starts <start> though it and its pool have names of 253 characters
      Given "a" stands for a name of 253 characters
      And "pool" stands for a name of 253 characters
      And a template is created
      When a pool is created
        | replicas | <members> |
      Then the pool has <members> ready members
      When claim "a" is created
      Then claim "a" starts <start>
      And claim "a" becomes ready

      Examples:
        | start | members |
        | warm  | 1       |
        | cold  | 0       |

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/771
    @id:as-long-member
    Scenario: A claim adopts a member with a name of 64 characters
      Given "long" stands for a name of 64 characters
      And a pool with 1 ready member
      And the controller stops
      And sandbox "m1" is restored from a backup under the name "long"
      And the controller starts
      And sandbox "long" becomes ready
      When claim "a" is created
      Then claim "a" gets sandbox "long"

  Rule: Names derived from a long name are valid too

    @id:as-long-volume
    Scenario: A sandbox with a name of 253 characters gets its volume
      Given "a" stands for a name of 253 characters
      When sandbox "a" is created
        | volume | data |
      Then the pod of sandbox "a" uses its own volume "data"

    @id:as-long-template
    Scenario: A template with a name of 253 characters gets a network policy that selects its pods
      Given "template" stands for a name of 253 characters
      When a template is created
      And a pool is created
        | replicas | 1 |
      Then the network policy of the template selects the pods of the pool

  # https://github.com/kubernetes-sigs/agent-sandbox/issues/1629
  Rule: A sandbox gets a service if its name allows one, and says so if not

    @id:as-long-service-fits
    Scenario: A sandbox with a name of 63 characters gets its service
      Given "a" stands for a name of 63 characters
      When sandbox "a" is created
        | service | true |
      Then sandbox "a" has a headless service for its pod alone

    @id:as-long-service-impossible
    Scenario: A sandbox whose name is too long for a service says so, and does not keep trying
      Given "a" stands for a name of 64 characters
      When sandbox "a" is created
        | service | true |
      Then sandbox "a" reports
        | Ready  | False                |
        | reason | InvalidConfiguration |
      When the controller has had time to act
      Then the controller sends no write to create a service
