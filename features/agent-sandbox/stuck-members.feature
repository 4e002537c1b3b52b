@api:agent-sandbox @feature:stuck-members
Feature: Stuck members
  A member that is still unready after a grace period is replaced, unless it waits for the scheduler: a new
  one would wait as well. Upstream's period is 5 minutes. To claim this feature, set yours to 20 seconds.

  Rule: A member that stays unready is replaced, unless it waits for the scheduler

    Background:
      Given a pool with 0 ready members
      And the pool gains sandbox "waiting", unscheduled

    # https://github.com/kubernetes-sigs/agent-sandbox/issues/1215
    # https://github.com/kubernetes-sigs/agent-sandbox/pull/1266
    @id:as-stuck-unschedulable @slow
    Scenario: A pool deletes a stuck member after its grace period, but keeps an unschedulable one
      Given the pod of sandbox "waiting" is refused a node as Unschedulable
      And the pool gains sandbox "stuck", unready on node a
      Then sandbox "stuck" goes away after a grace period of 20 seconds
      And sandbox "waiting" is a member of the pool

    # https://github.com/kubernetes-sigs/agent-sandbox/issues/1735
    @id:as-stuck-gated @feature:resilience @slow
    Scenario: A pool deletes a stuck member after its grace period, but keeps a scheduling-gated one
      Given the pod of sandbox "waiting" is refused a node as SchedulingGated
      And the pool gains sandbox "stuck", unready on node a
      Then sandbox "stuck" goes away after a grace period of 20 seconds
      And sandbox "waiting" is a member of the pool
