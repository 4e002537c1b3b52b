@api:opensandbox
Feature: Scale budgets
  A pool changes its size in steps, and does not throw away what it has started.

  Rule: A growing pool has no more unready pods than its scale budget

    @id:scale-budget
    Scenario Outline: A growing pool with a scale budget of <budget> starts only <pods> of its 6 pods at once
      Given new pods stay pending
      When a pool is created
        | buffer       | 6        |
        | scale budget | <budget> |
      Then the pool has <pods> pods
      And the pool never has more than <pods> pods
      When the waiting pods become ready
      Then the pool has 6 idle pods

      Examples:
        | case       | budget | pods |
        | number     | 2      | 2    |
        | percentage | 50%    | 3    |

  # https://github.com/opensandbox-group/OpenSandbox/pull/1425
  @feature:resilience
  Rule: A shrinking pool gives up its least useful pods, within its budget

    @id:shrink-takes-unready-first
    Scenario: A shrinking pool gives up unready pods before ready ones, whatever their age
      Given a pool with 4 ready pods
      And new pods are younger than every idle pod
      And new pods stay pending
      And the pool is changed
        | buffer | 11      |
        | size   | 0 to 14 |
      And the pool has 11 pods
      And new pods are younger than every idle pod
      And new pods take 0 seconds to start
      And the pool is changed
        | buffer | 14 |
      And the pool has 14 pods
      When the pool is changed
        | buffer | 7 |
      Then the pool has 7 pods
      And the pool has 7 idle pods

    @id:shrink-budget
    Scenario: A shrinking pool with a scale budget of one has only one pod terminating at a time
      Given a pool with 4 ready pods
      And every idle pod is slow to terminate
      When the pool is changed
        | buffer       | 0      |
        | size         | 0 to 4 |
        | scale budget | 1      |
      Then the cluster never has more than 1 terminating pod
      When those pods finish terminating
      Then the pool has 0 pods

  @feature:resilience
  Rule: Pods that start for a waiting sandbox are not thrown away

    # https://github.com/opensandbox-group/OpenSandbox/pull/1425
    @id:pool-does-not-churn
    Scenario: A pool does not keep replacing the pending pods that it started for a waiting sandbox
      Given new pods stay pending
      And a pool is created
        | buffer | 0 to 2  |
        | size   | 0 to 10 |
      When sandbox "a" asks for 1 pod
      Then the cluster never has more than 5 pods, past or present
      When the waiting pods become ready
      Then sandbox "a" becomes ready with 1 pod

  @feature:resilience
  Rule: The greatest size limits all of a pool's pods

    # https://github.com/opensandbox-group/OpenSandbox/pull/1425
    @id:pool-max-counts-terminating
    Scenario: A pool counts a terminating pod against its greatest size
      Given a pool with 2 ready pods
      And an idle pod is slow to terminate
      When that pod is deleted
      Then the cluster never has more than 2 pods
      When that pod finishes terminating
      Then the pool has 2 idle pods

    @id:pool-max-lowered
    Scenario: A pool gives up idle pods when its greatest size is lowered below their number
      Given a pool with 5 ready pods
      When the pool is changed
        | size | 0 to 2 |
      Then the pool has 0 to 2 idle pods

  @feature:resilience
  Rule: A finished pod is no part of the buffer

    @id:finished-idle-pod
    Scenario: A pool replaces an idle pod that has failed
      Given a pool with 1 ready pod
        | buffer | 1      |
        | size   | 0 to 5 |
      When an idle pod fails
      Then the pool has 1 idle pod
