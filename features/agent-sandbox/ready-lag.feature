@api:agent-sandbox @feature:ready-lag
Feature: Ready lag
  Readiness travels from the pod to its sandbox, and on to the claim. It arrives soon. Load, an outage and the
  retry limit are tested apart, since together they hide each other. The bounds are those of OpenSandbox.
  https://github.com/opensandbox-group/OpenSandbox/pull/1047

  Background:
    Given a pool with 0 ready members
    And new pods run but stay unready

  Rule: A burst of ready pods is reported promptly

    @id:as-lag-burst @slow
    Scenario: 128 claims on a healthy server
      Given 128 claims are created at once
      And the number of pods is 128
      When the waiting pods become ready
      Then the lag from ready pods to ready claims has P50 under 6 seconds and P99 under 10 seconds

  Rule: A refused status write is tried again soon, however long the trouble lasted

    @id:as-lag-outage @slow
    Scenario Outline: Writes of <kind> status fail for ten seconds
      Given claim "a" is created
      And the number of pods is 1
      When every write to update <kind> status is refused with 500
      And the waiting pods become ready
      And the faults stop at the first refusal past 10 seconds
      Then claim "a" reports ready within 7 seconds of the last refusal

      Examples:
        | kind    |
        | sandbox |
        | claim   |

    @id:as-lag-throttled
    Scenario: Status writes meet a passing 429
      Given claim "a" is created
      And the number of pods is 1
      When the next 3 writes to update sandbox status are refused with 429
      And the next 3 writes to update claim status are refused with 429
      And the waiting pods become ready
      Then claim "a" reports ready within 7 seconds of the last refusal

    # The conflict is a real one. After a 409, a controller may rely on the event of the write that won.
    @id:as-lag-conflict
    Scenario: A status write meets a 409
      Given claim "a" is created
      And the number of pods is 1
      When the next write to update claim status is held back
      And the waiting pods become ready
      And the fault fires
      And claim "a" is touched
      And the faults stop
      Then claim "a" reports ready within 7 seconds of the last refusal

  Rule: The retries of all sandboxes share one limit

    @id:as-lag-retry-limit @slow
    Scenario: The status writes of 128 sandboxes fail together
      Given 128 sandboxes are created at once
      And the number of pods is 128
      When every write to update sandbox status is refused with 500
      And the waiting pods become ready
      Then the fault fires at most 500 times in its first 11 seconds
      When the faults stop
      Then all 128 sandboxes report ready
