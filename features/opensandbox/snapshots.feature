@api:opensandbox @feature:snapshots
Feature: Snapshots
  A client creates a SandboxSnapshot to save a sandbox's pod as images, while the sandbox goes on. Here no Job
  runs: a step ends it.

  Rule: A snapshot saves each container of the sandbox's pod, on that pod's node

    @id:snapshot-saves-pod
    Scenario: A snapshot saves each container of a sandbox's pod on its node, and leaves it running
      Given direct sandbox "b" is ready with 1 pod
      And new pods start on node b
      And a pool with 1 ready pod
        | sidecar | logger |
      And sandbox "a" is ready with 1 pod
      When sandbox "a" is asked for snapshot "s"
      Then sandbox "a" has 1 open commit Job
        | spec.template.spec.nodeName | (same as spec.nodeName of that pod) |
      When the commit Job of sandbox "a" succeeds and reports digests
      Then snapshot "s" has the fields
        | status.phase                                     | Succeed                                                                 |
        | status.conditions[type=Ready].status             | True                                                                    |
        | status.sourcePodName                             | (same as metadata.name of that pod)                                     |
        | status.sourceNodeName                            | (same as spec.nodeName of that pod)                                     |
        | status.containers[0].imageDigest                 | sha256:0000000000000000000000000000000000000000000000000000000000000001 |
        | status.containers[containerName=logger].imageUri | (present)                                                               |
        | status.containers[1].imageUri                    | (not (same as status.containers[0].imageUri))                           |
        | status.containers[1].imageDigest                 | sha256:0000000000000000000000000000000000000000000000000000000000000002 |
      And sandbox "a" becomes ready with 1 pod
      And sandbox "a" is served by that pod

  Rule: No snapshot overwrites the images of another

    @id:snapshot-twice
    Scenario: Two snapshots of an unchanged sandbox are saved as different images
      Given direct sandbox "a" is ready with 1 pod
      And sandbox "a" is asked for snapshot "osb-snap-0123456789abcdef0123456789abcdef"
      And the commit Job of sandbox "a" succeeds
      When sandbox "a" is asked for snapshot "second"
      And the commit Job of sandbox "a" succeeds
      Then every snapshot has the fields
        | status.phase                  | Succeed   |
        | status.containers[0].imageUri | (present) |
      And snapshot "second" has the fields
        | status.containers[0].imageUri | (not (same as status.containers[0].imageUri of snapshot "osb-snap-0123456789abcdef0123456789abcdef")) |

  Rule: A snapshot that cannot be taken is Failed

    @id:snapshot-fails
    Scenario: A snapshot is Failed if its sandbox is missing, no pod runs or its commit Job fails
      Given direct sandbox "running" is ready with 1 pod
      And new pods stay pending
      And direct sandbox "waiting" asks for 1 pod
      And sandbox "waiting" has 1 pod
      When sandbox "missing" is asked for snapshot "first"
      And sandbox "waiting" is asked for snapshot "second"
      And sandbox "running" is asked for snapshot "third"
      And the commit Job of sandbox "running" fails
      Then every snapshot has the fields
        | status.phase                          | Failed |
        | status.conditions[type=Failed].status | True   |

  Rule: A snapshot has one commit Job until it ends

    @id:snapshot-job-lost
    Scenario: A snapshot succeeds though its first writes are refused and its commit Job is deleted
      Given direct sandbox "a" is ready with 1 pod
      When the next write to create a commit Job is refused with 500
      And the next write to update snapshot status is refused with 500
      And sandbox "a" is asked for snapshot "s"
      Then sandbox "a" has 1 open commit Job
      When the commit Job of sandbox "a" is removed
      Then sandbox "a" has 1 open commit Job
      When the commit Job of sandbox "a" succeeds
      Then snapshot "s" has the fields
        | status.phase | Succeed |

    @id:snapshot-deleted
    Scenario: A snapshot that is deleted while its commit Job runs goes, with the Job
      Given direct sandbox "a" is ready with 1 pod
      And sandbox "a" is asked for snapshot "s"
      And sandbox "a" has 1 open commit Job
      When snapshot "s" is deleted
      Then snapshot "s" goes away
      And the cluster has no Job

  @feature:resilience
  Rule: A snapshot goes by its own Job, and by the sandbox's own pod

    @id:snapshot-namesake-job
    Scenario: A snapshot does not take the success of a deleted namesake's commit Job for its own
      Given direct sandbox "a" is ready with 1 pod
      And sandbox "a" is asked for snapshot "s"
      And the commit Job of sandbox "a" succeeds
      And snapshot "s" has the fields
        | status.phase | Succeed |
      And the controller stops
      And snapshot "s" is changed
        | metadata.finalizers | (absent) |
      And snapshot "s" is deleted
        | propagation | Orphan |
      And snapshot "s" goes away
      When the controller starts
      And sandbox "a" is asked for snapshot "s"
      Then snapshot "s" never has the fields
        | status.phase | Succeed |

    @id:snapshot-after-release
    Scenario: A snapshot saves the pod that its sandbox holds, not one that it gave back
      Given a pool with 2 ready pods
        | recycle | Noop |
      And sandbox "a" is ready with 2 pods
      And sandbox "a" gives back the first pod of sandbox "a"
      And sandbox "a" is scaled to 1 pod
      And that pod is idle again
      And sandbox "b" is ready with 1 pod
      When sandbox "a" is asked for snapshot "s"
      Then snapshot "s" has the fields
        | status.sourcePodName | (same as metadata.name of the pod of sandbox "a") |
