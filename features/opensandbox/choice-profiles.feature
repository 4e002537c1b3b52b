@api:opensandbox @feature:choice-profiles
Feature: Profiles for choosing a pool
  An operator replaces the rules of the choice with the profile called "default" in the ConfigMap
  pool-assign-profiles. The scenarios put it in their own namespace, so the controller must look there:
  upstream does with POD_NAMESPACE set to {namespace}.

  Rule: The profile's filters and score decide, as the ConfigMap has them now

    @id:profile-labels
    Scenario: A profile that compares one label chooses a sandbox's pool by that label alone
      Given ConfigMap "pool-assign-profiles" is created
        | data.profiles | '[{"name": "default", "plugins": {"predicate": ["labelselector"]}, "pluginConf": [{"name": "labelselector", "args": {"keys": ["team"]}}]}]' |
      And pool "first" with 1 ready pod
      And pool "second" with 1 ready pod
        | label | team=red |
      And pool "third" with 1 ready pod
        | label | team=blue |
      When sandbox "a" asks for 1 pod
        | pool  | *        |
        | label | team=red |
        | image | other:1  |
      And sandbox "stranger" asks for 1 pod
        | pool  | *          |
        | label | team=green |
      And sandbox "unlabelled" asks for 1 pod
        | pool | * |
      Then sandbox "a" has the fields
        | spec.poolRef | (same as metadata.name of pool "second") |
      And sandbox "stranger" keeps the fields
        | spec.poolRef | "*" |
      And sandbox "unlabelled" keeps the fields
        | spec.poolRef | "*" |

  Rule: Without a profile that can be read, the default rules are back

    @id:profile-garbled
    Scenario: The default rules choose a sandbox's pool again once the profile is not JSON
      Given ConfigMap "pool-assign-profiles" is created
        | data.profiles | '[{"name": "default", "plugins": {"score": [{"name": "resbalance", "weight": 1}]}, "pluginConf": [{"name": "resbalance", "args": {"strategy": "MostAllocated"}}]}]' |
      And pool "first" with 1 ready pod
      And pool "second" with 3 ready pods
      And sandbox "b" is ready with 1 pod
        | pool | second |
      When sandbox "packed" asks for 1 pod
        | pool | * |
      Then sandbox "packed" has the fields
        | spec.poolRef | (same as metadata.name of pool "second") |
      When ConfigMap "pool-assign-profiles" is changed
        | data.profiles | not JSON |
      And the controller has had time to act
      And sandbox "spread" asks for 1 pod
        | pool | * |
      Then sandbox "spread" has the fields
        | spec.poolRef | (same as metadata.name of pool "first") |

    @id:profile-deleted @feature:resilience
    Scenario: A sandbox that no pool suits under a profile is served once the profile is deleted
      Given ConfigMap "pool-assign-profiles" is created
        | data.profiles | '[{"name": "default", "plugins": {"predicate": ["labelselector"]}, "pluginConf": [{"name": "labelselector", "args": {"keys": ["team"]}}]}]' |
      And a pool with 1 ready pod
      And sandbox "a" asks for 1 pod
        | pool | * |
      When ConfigMap "pool-assign-profiles" is deleted
      And the controller has had time to act
      # Or the wait would be that of the controller's back-off.
      And sandbox "a" is touched
      Then sandbox "a" becomes ready with 1 pod
