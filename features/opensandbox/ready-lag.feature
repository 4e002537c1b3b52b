@api:opensandbox
Feature: Ready lag of direct sandboxes
  A direct sandbox whose pod is ready says so soon, and its retries are paced.
  https://github.com/opensandbox-group/OpenSandbox/pull/1047

  @feature:ready-lag
  Rule: A burst of ready pods is reported promptly

    @id:lag-burst @slow
    Scenario: A burst of 128 direct sandboxes is reported ready soon after the pods are
      Given new pods stay pending
      And 128 direct sandboxes are created at once
        | spec.replicas | 1 |
      And the cluster has 128 pods
      When the waiting pods become ready
      Then the lag from ready pods to ready sandboxes has P50 under 6 seconds and P99 under 10 seconds

  @feature:ready-lag
  Rule: A status write that meets a conflict is tried again soon

    @id:lag-passing-refusal
    Scenario Outline: A direct sandbox reports ready soon after its status writes meet a passing <code>
      Given new pods run but stay unready
      And direct sandbox "a" asks for 1 pod
      And the cluster has 1 pod
      When the next 3 writes to update sandbox status are refused with <code>
      And the waiting pods become ready
      Then sandbox "a" reports ready within 7 seconds of the last refusal

      Examples:
        | code |
        | 409  |

  @feature:slow-first-retry
  Rule: Retries do not begin in a rush

    # From 100 ms, doubling gives 5 attempts in two seconds. From 5 ms it gives 9.
    @id:lag-first-retry
    Scenario: A sandbox's refused status write is tried at most 7 times in the first two seconds
      Given new pods run but stay unready
      And direct sandbox "a" asks for 1 pod
      And the cluster has 1 pod
      When every write to update sandbox status is refused with 500
      And the waiting pods become ready
      Then the fault fires at most 7 times in its first 2 seconds
