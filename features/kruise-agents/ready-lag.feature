@api:kruise-agents @feature:ready-lag
Feature: Ready lag of sandboxes
  Readiness travels from a pod to its sandbox, and from there to a set or a claim.

  Background:
    Given new pods run but stay unready

  Rule: A burst of ready pods is reported promptly

    @id:ka-lag-members @slow
    Scenario: The 128 members of a set are reported ready soon after their pods are
      Given a pool is created
        | spares | 128 |
      And the cluster has 128 pods
      When the waiting pods become ready
      Then the lag from ready pods to ready sandboxes has P50 under 6 seconds and P99 under 10 seconds
      And the pool has the fields
        | status.availableReplicas | 128 |

  Rule: A refused status write is tried again soon

    @id:ka-lag-conflict
    Scenario: A sandbox reports ready soon after its status writes meet a passing 409
      Given sandbox "a" is created
      And the cluster has 1 pod
      When the next 3 writes to update sandbox status are refused with 409
      And the waiting pods become ready
      Then sandbox "a" reports ready within 7 seconds of the last refusal
