@api:agent-sandbox @feature:ready-lag
Feature: Ready lag of claims
  Readiness travels from the pod to its sandbox, and on to the claim. It arrives soon.
  https://github.com/opensandbox-group/OpenSandbox/pull/1047

  Background:
    Given a pool with 0 ready members
    And new pods run but stay unready

  Rule: A refused status write is tried again soon, however long the trouble lasted

    @id:as-lag-outage @slow
    Scenario Outline: A claim reports ready soon after ten seconds of refused writes of <kind> status
      Given claim "a" is created
      And the cluster has 1 pod
      When every write to update <kind> status is refused with 500
      And the waiting pods become ready
      And the faults stop at the first refusal past 10 seconds
      Then claim "a" reports ready within 7 seconds of the last refusal

      Examples:
        | kind    |
        | sandbox |
        | claim   |

    @id:as-lag-throttled
    Scenario: A claim reports ready soon after sandbox and claim status writes meet a passing 429
      Given claim "a" is created
      And the cluster has 1 pod
      When the next 3 writes to update sandbox status are refused with 429
      And the next 3 writes to update claim status are refused with 429
      And the waiting pods become ready
      Then claim "a" reports ready within 7 seconds of the last refusal

    # The conflict is a real one. After a 409, a controller may rely on the event of the write that won.
    @id:as-lag-conflict
    Scenario: A claim reports ready soon after its status write meets a conflict
      Given claim "a" is created
      And the cluster has 1 pod
      When the next write to update claim status is held back
      And the waiting pods become ready
      And the fault fires
      And claim "a" is touched
      And the faults stop
      Then claim "a" reports ready within 7 seconds of the last refusal
