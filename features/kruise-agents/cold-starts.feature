@api:kruise-agents
Feature: Cold starts
  A claim that finds no member has a sandbox made for it, and waits for that to become Ready.

  Background:
    Given a pool with 0 spares
    And new pods stay pending

  Rule: A cold start counts once it is Ready

    @id:ka-cold-start
    Scenario: A claim on an empty set starts a sandbox, and completes only when that is Ready
      When claim "a" is created
      Then claim "a" holds 1 sandbox
      And claim "a" never has the fields
        | status.phase | Completed |
      When the waiting pods become ready
      Then claim "a" becomes ready

    @id:ka-cold-unready
    Scenario: A claim does not complete on a cold start that runs but is not yet Ready
      Given new pods run but stay unready
      When claim "a" is created
      Then the sandbox of claim "a" has the fields
        | status.phase | Running |
      And claim "a" never has the fields
        | status.phase | Completed |
      When the waiting pods become ready
      Then claim "a" becomes ready

    @id:ka-cold-marks
    Scenario: A cold start has its set's template, and its claim's labels and annotations
      Given the pool is changed
        | image | sandbox.invalid/main:2 |
      When claim "a" is created
        | spec.labels.team      | red   |
        | spec.annotations.note | hello |
      Then claim "a" holds 1 sandbox
        | metadata.labels["agents.kruise.io/claim-name"] | a   |
        | metadata.labels.team                           | red |
      And the pod of claim "a" has the fields
        | spec.containers[0].image  | sandbox.invalid/main:2 |
        | metadata.labels.team      | red                    |
        | metadata.annotations.note | hello                  |

    @id:ka-cold-restart @feature:resilience
    Scenario: A claim does not complete on a sandbox that is still starting when the controller restarts
      Given claim "a" is created
      And claim "a" holds 1 sandbox
      When the controller restarts
      Then claim "a" never has the fields
        | status.phase | Completed |
      When the waiting pods become ready
      Then claim "a" becomes ready

  Rule: A cold start counts once, and only for the claim that began it

    @id:ka-cold-restart-unready @feature:resilience
    Scenario: A claim does not come to hold two sandboxes after a restart, while its first runs but is not yet Ready
      Given new pods run but stay unready
      And claim "a" is created
      And the sandbox of claim "a" has the fields
        | status.phase | Running |
      When the controller restarts
      Then claim "a" never holds more than 1 sandbox
      When the waiting pods become ready
      Then claim "a" becomes ready

    @id:ka-cold-namesake
    Scenario: A claim that is made again under its old name does not count its predecessor's cold start
      # A controller may keep a deleted claim until its cold start is decided.
      Given claim "a" is created
        | spec.waitReadyTimeout | 6s |
      And claim "a" holds 1 sandbox
      And claim "a" is deleted
      And claim "a" goes away
      When claim "a" is created
        | spec.createOnNoStock | false |
      And the waiting pods become ready
      Then claim "a" never has the fields
        | status.claimedReplicas | 1 |

  Rule: A cold start that fails is taken back, unless the claim asks to keep it

    @id:ka-cold-fails
    Scenario: A claim whose cold start never becomes Ready times out, and leaves no sandbox
      When claim "a" is created
        | spec.waitReadyTimeout | 2s |
        | spec.claimTimeout     | 2s |
      Then claim "a" has the fields
        | status.conditions[type=Completed].reason | TimeoutReached       |
        | status.claimedReplicas                   | (one of 0, (absent)) |
      And the cluster has no sandbox

    @id:ka-cold-claim-deleted
    Scenario: A cold start that never becomes Ready is deleted, though its claim has gone meanwhile
      Given claim "a" is created
        | spec.waitReadyTimeout | 6s |
      And "s" stands for the sandbox of claim "a"
      When claim "a" is deleted
      Then the cluster has no sandbox

    @id:ka-cold-reserved
    Scenario: A claim that asks to keep a failed cold start leaves it there, marked and uncounted
      When claim "a" is created
        | spec.waitReadyTimeout     | 2s   |
        | spec.claimTimeout         | 2s   |
        | spec.reserveFailedSandbox | true |
      Then claim "a" has the fields
        | status.conditions[type=Completed].reason | TimeoutReached       |
        | status.claimedReplicas                   | (one of 0, (absent)) |
      And every sandbox of claim "a" has the fields
        | metadata.labels["agents.kruise.io/reserved-failed-sandbox"] | "true" |
