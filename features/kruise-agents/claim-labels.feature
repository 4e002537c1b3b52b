@api:kruise-agents
Feature: A claim's labels
  One write claims a sandbox and labels it, so there is nothing to roll back. The pod's labels follow later.

  Background:
    Given a pool with 1 spare
    And we note an idle pod

  Rule: A claim's labels reach its sandbox and the pod, and the sandbox stays Ready

    # https://github.com/openkruise/agents/pull/557
    @id:ka-labels-warm
    Scenario: A claim labels a warm sandbox and its pod without breaking its readiness
      Given "s" stands for the sandbox of the pool
      When claim "a" is created
        | spec.labels.team      | red   |
        | spec.annotations.note | hello |
      Then sandbox "s" has the fields
        | metadata.labels.team      | red   |
        | metadata.annotations.note | hello |
      And that pod has the fields
        | metadata.labels.team | red |
      And sandbox "s" keeps the fields
        | status.conditions[type=Ready].status | "True" |

    @id:ka-labels-refused
    Scenario: A claim's UID and labels reach the pod after refused patches, and the sandbox stays Ready
      Given "s" stands for the sandbox of the pool
      When the next 3 writes to that pod are refused with 500
      And claim "a" is created
        | spec.labels.team | red |
      Then that pod has the fields
        | metadata.labels.team                      | red                                 |
        | metadata.labels["agents.kruise.io/owner"] | (same as metadata.uid of claim "a") |
      And sandbox "s" keeps the fields
        | status.conditions[type=Ready].status | "True" |

  Rule: A claim that gets no sandbox labels none

    @id:ka-labels-not-claimed
    Scenario: A member carries nothing of a claim whose every attempt to take it is refused
      Given "s" stands for the sandbox of the pool
      When every write to claim a member is refused with 500
      And claim "a" is created
        | spec.labels.team | red |
      And the fault fires
      And claim "a" is deleted
      Then that pod never has the fields
        | metadata.labels.team | red |
      And sandbox "s" has the fields
        | metadata.labels.team                           | (absent) |
        | metadata.labels["agents.kruise.io/claim-name"] | (absent) |

  Rule: A claim's labels do not overwrite the controller's

    # https://github.com/openkruise/agents/pull/590
    @id:ka-labels-reserved @feature:resilience
    Scenario: A claim cannot pass its sandbox off as another claim's
      When claim "a" is created
        | spec.labels["agents.kruise.io/claim-name"] | victim |
      Then every sandbox never has the fields
        | metadata.labels["agents.kruise.io/claim-name"] | victim |
