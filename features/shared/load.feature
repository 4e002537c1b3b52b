@api:* @feature:load
Feature: Load
  A pool keeps its promises while <holders> arrive at a steady rate, whether or not the earlier ones have been served.
  The numbers of nodes and spares, the rate and the duration are settings of the run. Every core invariant judges
  every version. The lag is measured, and not promised.

  Rule: Under load, every <holder> is served by a pod of its own

    @id:load-steady-rate @slow
    Scenario: Each of a steady stream of <holders> is served by a pod of its own
      Given the load has its pool
      When the load is offered
      Then every <holder> is served, at least 1 from the pool
