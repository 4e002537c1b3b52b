@api:opensandbox
Feature: Status
  A sandbox counts its pods: replicas exist, allocated have a node, ready are ready. A pool counts its
  own: total, allocated to sandboxes, and available.

  Rule: A sandbox is Pending until a pod is ready, then Succeed

    @id:status-pending
    Scenario: A sandbox whose pods have no node yet is Pending, with none allocated or ready
      Given new pods stay pending
      When direct sandbox "a" asks for 2 pods
      Then sandbox "a" reports
        | phase           | Pending |
        | replicas        | 2       |
        | allocated       | 0       |
        | ready           | 0       |
        | Ready condition | False   |

    @id:status-partly-ready
    Scenario: A sandbox is Succeed and Ready once one of its two pods is ready
      Given new pods run but stay unready
      And direct sandbox "a" asks for 2 pods
      And sandbox "a" has 2 pods
      When the first pod of sandbox "a" turns ready
      Then sandbox "a" reports
        | phase           | Succeed |
        | replicas        | 2       |
        | allocated       | 2       |
        | ready           | 1       |
        | Ready condition | True    |

    @id:status-loses-readiness
    Scenario: A direct sandbox whose only pod turns unready goes back to Pending
      Given direct sandbox "a" is ready with 1 pod
      When the pod of sandbox "a" turns unready
      Then sandbox "a" reports
        | phase           | Pending |
        | ready           | 0       |
        | Ready condition | False   |

  Rule: A sandbox whose container cannot run is Failed

    @id:status-crash-loop
    Scenario: A sandbox whose container keeps crashing is Failed
      Given direct sandbox "a" is ready with 1 pod
      When the pod of sandbox "a" gets stuck in CrashLoopBackOff
      Then sandbox "a" reports
        | phase               | Failed |
        | PodFailed condition | True   |

  Rule: A pool reports its total, allocated and available pods

    @id:status-pool
    Scenario: A pool's total, allocated and available counts follow a grant and its release
      Given a pool with 3 ready pods
      When sandbox "a" asks for 2 pods
      Then the pool reports
        | total     | 3 |
        | allocated | 2 |
        | available | 1 |
      When sandbox "a" is deleted
      Then the pool reports
        | total     | 3 |
        | allocated | 0 |
        | available | 3 |

    @id:status-pool-unready
    Scenario: A pool does not count an idle pod that turns unready as available
      Given a pool with 2 ready pods
      When an idle pod turns unready
      Then the pool reports
        | allocated | 0 |
        | available | 1 |

  Rule: Status says which generation it speaks of

    @id:status-observed-generation
    Scenario: An edited sandbox and an edited pool report the generation that they have observed
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 1 pod
      When sandbox "a" is scaled to 2 pods
      And the pool is changed
        | size | 3 |
      Then sandbox "a" has the fields
        | status.observedGeneration | (same as metadata.generation) |
      And the pool has the fields
        | status.observedGeneration | (same as metadata.generation) |

  @feature:resilience
  Rule: Status follows every turn of a pod

    # https://github.com/opensandbox-group/OpenSandbox/pull/1482
    @id:status-follows-pool-pod
    Scenario: A pooled sandbox's ready count drops when its pod turns unready
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 pod
      And the controller has outlasted its timers
      When the pod of sandbox "a" turns unready
      Then sandbox "a" reports
        | ready | 0 |

    # https://github.com/opensandbox-group/OpenSandbox/pull/1722
    # https://github.com/opensandbox-group/OpenSandbox/pull/1741
    @id:status-pod-failed
    Scenario: A direct sandbox whose pod fails for good is Failed
      Given direct sandbox "a" is ready with 1 pod
      When the pod of sandbox "a" fails
      Then sandbox "a" reports
        | phase               | Failed |
        | PodFailed condition | True   |

    # https://github.com/opensandbox-group/OpenSandbox/pull/1523
    @id:status-recovers
    Scenario: A sandbox becomes ready when its stuck container starts after all
      Given new pods stay pending
      And direct sandbox "a" asks for 1 pod
      And the pod of sandbox "a" gets stuck in CreateContainerConfigError
      When that pod turns ready
      Then sandbox "a" becomes ready with 1 pod
