@api:opensandbox @feature:pause
Feature: A pause among other events
  Pausing and resuming take many writes, and the sandbox can be edited all along.

  Rule: A pause and a resume get through refusals and restarts

    @id:pause-writes-refused
    Scenario Outline: A <mode> sandbox is paused and resumed though each kind of write is refused at first
      Given a pool with 1 ready pod
      And <mode> sandbox "a" is ready with 1 pod
      When the next 2 writes to update sandbox status are refused with 500
      And the next write to change a sandbox is refused with 500
      And the next write to create a snapshot is refused with 500
      And the next write to delete a pod is refused with 500
      And the next write to delete a snapshot is refused with 500
      And sandbox "a" is asked to pause
      Then sandbox "a" has 1 open commit Job
      When the commit Job of sandbox "a" succeeds
      Then sandbox "a" reports
        | phase | Paused |
      And that pod goes away
      When the next 2 writes to update sandbox status are refused with 500
      And the next write to create a pod is refused with 500
      And sandbox "a" is changed
        | spec.pause | false |
      Then sandbox "a" becomes ready with 1 pod
      And sandbox "a" runs the images of its snapshot
      And sandbox "a" has 0 snapshots

      Examples:
        | mode   |
        | direct |
        | pooled |

    @id:pause-withdrawn
    Scenario: A sandbox is ready again if its pause ends and is withdrawn while the controller is down
      Given direct sandbox "a" is ready with 1 pod
      And sandbox "a" is asked to pause
      And sandbox "a" has 1 open commit Job
      When the controller stops
      And sandbox "a" is changed
        | spec.pause | false |
      And the commit Job of sandbox "a" succeeds
      And the controller starts
      Then sandbox "a" becomes ready with 1 pod

  Rule: A resumed sandbox is the one that was paused

    @id:resume-keeps-pod-settings
    Scenario: A resumed pooled sandbox has its old pod's labels and containers, and belongs to no pool
      Given a pool with 1 ready pod
        | sidecar                              | logger                       |
        | spec.template.spec.containers[0].env | [{name: MODE, value: batch}] |
      And sandbox "a" is ready with 1 pod
      And sandbox "a" is paused
      And that pod goes away
      And the pool has 1 idle pod
      And new pods start on node b
      When sandbox "a" is changed
        | spec.pause | false |
      Then sandbox "a" runs the images of its snapshot
      And the pod of sandbox "a" has the fields
        | metadata.labels["example.com/team"]                 | conformance                                          |
        | metadata.annotations["example.com/note"]            | from the template                                    |
        | metadata.labels["sandbox.opensandbox.io/pool-name"] | (absent)                                             |
        | spec.containers[0].env[name=MODE].value             | batch                                                |
        | spec.containers[name=logger].image                  | (present)                                            |
        | spec.nodeName                                       | (not (same as spec.nodeName of the pod of the pool)) |

    @id:resume-restarts-task @feature:tasks
    Scenario: A resumed sandbox runs the task that was stopped for its pause
      Given direct sandbox "a" is ready with 1 task
      And sandbox "a" is paused
      And that pod goes away
      When sandbox "a" is changed
        | spec.pause | false |
      Then sandbox "a" becomes ready with 1 pod
      And sandbox "a" has 1 running task, one on each pod

    @id:resume-without-snapshot
    Scenario: A sandbox whose snapshot was deleted does not resume from its original image
      Given direct sandbox "a" is ready with 1 pod
        | image | original:1 |
      And sandbox "a" is paused
      And that pod goes away
      And a pool with 1 ready pod
      And the snapshot of sandbox "a" is deleted
      And sandbox "a" has 0 snapshots
      When sandbox "a" is changed
        | spec.pause | false |
      Then sandbox "a" never has the fields
        | status.phase                           | Succeed    |
        | spec.template.spec.containers[0].image | original:1 |
      And the cluster has at least 1 pod
        | spec.containers[0].image | (not original:1) |

  Rule: An edit of another field neither pauses nor resumes

    @id:resumed-then-edited
    Scenario: A resumed sandbox that is given an expiry time keeps its pod
      Given direct sandbox "a" is ready with 1 pod
      And sandbox "a" is paused
      And that pod goes away
      And sandbox "a" is changed
        | spec.pause | false |
      And sandbox "a" becomes ready with 1 pod
      And we note the pod of sandbox "a"
      When sandbox "a" is changed
        | expires | in 3600 seconds |
      And the controller has seen the change to sandbox "a"
      Then sandbox "a" becomes ready with 1 pod
      And sandbox "a" is served by that pod

    @id:resumed-stays-running @feature:resilience
    Scenario: A resumed sandbox that is given an expiry time never reports another phase
      Given direct sandbox "a" is ready with 1 pod
      And sandbox "a" is paused
      And that pod goes away
      And sandbox "a" is changed
        | spec.pause | false |
      And sandbox "a" becomes ready with 1 pod
      When sandbox "a" is changed
        | expires | in 3600 seconds |
      Then sandbox "a" keeps the fields
        | status.phase | Succeed |

    @id:paused-then-edited @feature:resilience
    Scenario: A paused sandbox that is given an expiry time stays paused, and can be resumed
      Given direct sandbox "a" is ready with 1 pod
      And sandbox "a" is paused
      And that pod goes away
      When sandbox "a" is changed
        | expires | in 3600 seconds |
      Then sandbox "a" keeps the fields
        | status.phase | Paused |
      When sandbox "a" is changed
        | spec.pause | false |
      Then sandbox "a" runs the images of its snapshot

  Rule: A paused sandbox still expires

    @id:paused-expires
    Scenario: A paused sandbox is deleted at its expiry time, with its snapshot
      Given direct sandbox "a" is ready with 1 pod
      And sandbox "a" is paused
      When sandbox "a" is changed
        | expires | in 2 seconds |
      Then sandbox "a" is deleted within 5 seconds of its expiry time
      And the cluster has no snapshot

  @feature:resilience
  Rule: A pause that fails costs the sandbox nothing

    @id:pause-fails-under-task @feature:tasks
    Scenario: A pooled sandbox whose pause fails keeps its pod, and runs its task again
      Given a pool with 1 ready pod
      And sandbox "a" is ready with 1 task
      When sandbox "a" is asked to pause
      And the commit Job of sandbox "a" fails
      Then sandbox "a" keeps that pod
      And sandbox "a" has 1 running task, one on each pod
