@api:opensandbox
Feature: What other programs read
  The garbage collector reads owner references, and clients read conditions and write quantities.

  Rule: Each child names its owner as its controller, and holds up that owner's foreground deletion

    @id:owner-references-of-pods
    Scenario: A pod has a blocking controller reference to its pool or its direct sandbox
      When a pool is created
        | spares | 1 |
      And direct sandbox "a" asks for 1 pod
      Then an idle pod has the fields
        | metadata.ownerReferences[kind=Pool] | {apiVersion: sandbox.opensandbox.io/v1alpha1, controller: true, blockOwnerDeletion: true} |
      And the pod of sandbox "a" has the fields
        | metadata.ownerReferences[kind=BatchSandbox] | {name: a, controller: true, blockOwnerDeletion: true} |

    @id:owner-references-of-pause @feature:pause
    Scenario: A pause's snapshot and its commit Job each have a blocking controller reference
      Given direct sandbox "a" is ready with 1 pod
      When sandbox "a" is asked to pause
      Then every snapshot has the fields
        | metadata.ownerReferences[kind=BatchSandbox] | {name: a, controller: true, blockOwnerDeletion: true} |
      And sandbox "a" has 1 open commit Job
        | metadata.ownerReferences[kind=SandboxSnapshot] | {controller: true, blockOwnerDeletion: true} |
        | spec.template.spec.restartPolicy               | (one of Never, OnFailure)                    |

  Rule: Each phase has its condition, with a reason, a message and a time

    @id:conditions-until-ready
    Scenario: A new sandbox is Progressing and then Ready, each with a reason and a message
      Given new pods stay pending
      When direct sandbox "a" asks for 1 pod
      Then sandbox "a" has the fields
        | status.conditions[type=Progressing].status             | True      |
        | status.conditions[type=Progressing].reason             | (present) |
        | status.conditions[type=Progressing].message            | (present) |
        | status.conditions[type=Progressing].lastTransitionTime | (present) |
      When the waiting pods become ready
      Then sandbox "a" has the fields
        | status.conditions[type=Progressing].status | (not True) |
        | status.conditions[type=Ready].reason       | (present)  |
        | status.conditions[type=Ready].message      | (present)  |

    @id:conditions-through-pause @feature:pause
    Scenario: A sandbox is Progressing while it pauses and while it resumes, and Paused in between
      Given direct sandbox "a" is ready with 1 pod
      And new pods stay pending
      When sandbox "a" is asked to pause
      Then sandbox "a" has the fields
        | status.conditions[type=Progressing].status  | True                          |
        | status.conditions[type=Progressing].reason  | (present)                     |
        | status.conditions[type=Progressing].message | (present)                     |
        | status.conditions[type=Ready].status        | (not True)                    |
        | status.pauseObservedGeneration              | (same as metadata.generation) |
      When the commit Job of sandbox "a" succeeds
      Then sandbox "a" has the fields
        | status.conditions[type=Paused].reason      | (present)  |
        | status.conditions[type=Paused].message     | (present)  |
        | status.conditions[type=Progressing].status | (not True) |
      And sandbox "a" has 0 pods
      When sandbox "a" is changed
        | pause | false |
      Then sandbox "a" has the fields
        | status.phase                                | Resuming   |
        | status.conditions[type=Progressing].status  | True       |
        | status.conditions[type=Progressing].reason  | (present)  |
        | status.conditions[type=Progressing].message | (present)  |
        | status.conditions[type=Paused].status       | (not True) |

    # A failed image pull is left out: upstream takes it for a failure only until its PRs 1722 and 1741.
    @id:conditions-name-pod-failure
    Scenario: A failed sandbox's PodFailed condition gives the reason that its container waits for
      Given new pods stay pending
      # One after the other, since the check goes by their order.
      And direct sandbox "s1" is created
      And direct sandbox "s2" is created
      And the cluster has 2 pods
      When the pod of sandbox "s1" gets stuck in CrashLoopBackOff
      And the pod of sandbox "s2" gets stuck in CreateContainerConfigError
      Then every sandbox has the fields
        | status.phase                              | Failed                                                 |
        | status.conditions[type=PodFailed].reason  | (in turn CrashLoopBackOff, CreateContainerConfigError) |
        | status.conditions[type=PodFailed].message | (present)                                              |

    @id:conditions-of-one-shot-pod
    Scenario: A sandbox whose pod is never to restart has not failed while the pod runs
      When direct sandbox "a" asks for 1 pod
        | spec.template.spec.restartPolicy | Never |
      Then sandbox "a" reports
        | phase               | Succeed |
        | PodFailed condition | False   |

  Rule: A condition keeps its time while it stays true

    @id:condition-keeps-time
    Scenario: A sandbox's Ready condition keeps its time when a second pod is added
      Given direct sandbox "a" is ready with 1 pod
      And the controller stops
      And sandbox "a" is changed
        | status.conditions[type=Ready].lastTransitionTime | 2020-01-01T00:00:00Z |
      When the controller starts
      And sandbox "a" is scaled to 2 pods
      Then sandbox "a" has the fields
        | status.ready                                     | 2                    |
        | status.conditions[type=Ready].lastTransitionTime | 2020-01-01T00:00:00Z |

  @feature:pool-choice
  Rule: Requests are compared by amount, however they are written

    @id:choice-quantities
    Scenario: The choice of a pool compares requests by amount, whatever units they are written in
      Given a pool with 1 ready pod
        | spec.template.spec.containers | [{name: main, image: "python:3", resources: {requests: {cpu: 1, memory: 1Gi}}}] |
      When sandbox "binary" asks for 0 pods
        | pool                                                       | *         |
        | image                                                      | python:3  |
        | cpu                                                        | 1000m     |
        | spec.template.spec.containers[0].resources.requests.memory | 1048576Ki |
      And sandbox "decimal" asks for 0 pods
        | pool                                                       | *        |
        | image                                                      | python:3 |
        | cpu                                                        | 0.5      |
        | spec.template.spec.containers[0].resources.requests.memory | 1073M    |
      And sandbox "more-cpu" asks for 0 pods
        | pool  | *        |
        | image | python:3 |
        | cpu   | 1001m    |
      And sandbox "more-memory" asks for 0 pods
        | pool                                                       | *        |
        | image                                                      | python:3 |
        | cpu                                                        | 1        |
        | spec.template.spec.containers[0].resources.requests.memory | 1074M    |
      Then sandbox "binary" has the fields
        | spec.poolRef | (same as metadata.name of the pool) |
      And sandbox "decimal" has the fields
        | spec.poolRef | (same as metadata.name of the pool) |
      And sandbox "more-cpu" keeps the fields
        | spec.poolRef | "*" |
      And sandbox "more-memory" keeps the fields
        | spec.poolRef | "*" |
