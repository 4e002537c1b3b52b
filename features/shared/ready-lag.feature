@api:* @feature:ready-lag
Feature: Ready lag
  What has a ready pod says so soon. Load, an outage and the retry limit are tested apart, since together they
  hide each other.
  https://github.com/opensandbox-group/OpenSandbox/pull/1047

  Background:
    Given a pool with 0 spares
    And new pods run but stay unready

  Rule: A burst of ready pods is reported promptly

    @id:lag-burst @slow
    Scenario: A burst of 128 <holders> on one pool is reported ready soon after the pods are
      Given 128 <holders> are created at once
      And the cluster has 128 pods
      When the waiting pods become ready
      Then the lag from ready pods to ready <holders> has P50 under 6 seconds and P99 under 10 seconds

  Rule: A refused status write is tried again soon, however long the trouble lasted

    @id:lag-outage @slow
    Scenario: A <reporter> reports ready soon after ten seconds of refused status writes
      Given <reporter> "a" is created
      And the cluster has 1 pod
      When every write to update <reporting kind> status is refused with 500
      And the waiting pods become ready
      And the faults stop at the first refusal past 10 seconds
      Then <reporting kind> "a" reports ready within 7 seconds of the last refusal

    @id:lag-passing-429
    Scenario: A <reporter> reports ready soon after its status writes meet a passing 429
      Given <reporter> "a" is created
      And the cluster has 1 pod
      When the next 3 writes to update <reporting kind> status are refused with 429
      And the waiting pods become ready
      Then <reporting kind> "a" reports ready within 7 seconds of the last refusal

  Rule: The retries of all <reporting kinds> share one limit

    @id:lag-retry-limit @slow
    Scenario: The retries of 128 <reporting kinds> whose status writes all fail share one limit
      Given 128 <reporters> are created at once
      And the cluster has 128 pods
      When every write to update <reporting kind> status is refused with 500
      And the waiting pods become ready
      Then the fault fires at most 500 times in its first 11 seconds
      When the faults stop
      Then the cluster has 128 <reporting kinds>, all ready
