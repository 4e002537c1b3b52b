@api:opensandbox
Feature: What belongs to others
  People and other controllers put their own metadata on a sandbox, a pool or a pod, and make pods of their own.

  Rule: The labels, annotations, finalizers and owners that others have set survive

    @id:strangers-metadata-survives
    Scenario: A grant and a release keep what others have put on the pool, the pod and the sandbox
      Given pool "owner" is created
      And a pool with 1 ready pod
        | recycle                             | Noop                     |
        | metadata.labels["example.com/team"] | red                      |
        | metadata.finalizers[+]              | example.com/someone-else |
      And an idle pod is changed
        | metadata.labels["example.com/seen"]       | scanned |
        | metadata.annotations["example.com/audit"] | passed       |
      When sandbox "a" asks for 1 pod
        | metadata.labels["example.com/team"]       | red                      |
        | metadata.annotations["example.com/audit"] | passed                   |
        | metadata.finalizers[+]                    | example.com/someone-else |
        | metadata.ownerReferences                  | [{apiVersion: sandbox.opensandbox.io/v1alpha1, kind: Pool, name: owner}] |
        | metadata.ownerReferences[0].uid           | (same as metadata.uid of pool "owner") |
      Then sandbox "a" becomes ready with 1 pod
      When sandbox "a" gives back that pod
      And sandbox "a" is scaled to 0 pods
      Then that pod is idle again
      And sandbox "a" has the fields
        | metadata.labels["example.com/team"]       | red                      |
        | metadata.annotations["example.com/audit"] | passed                   |
        | metadata.ownerReferences[kind=Pool].name  | owner                    |
        | metadata.finalizers[0]                    | example.com/someone-else |
      And that pod has the fields
        | metadata.labels["example.com/seen"]       | scanned |
        | metadata.annotations["example.com/audit"] | passed       |
      And the pool has the fields
        | metadata.labels["example.com/team"] | red                      |
        | metadata.finalizers[0]              | example.com/someone-else |

    @id:strangers-finalizer-unseen @feature:resilience
    Scenario: A grant keeps a finalizer on the sandbox that the controller has not yet seen
      Given new pods stay pending
      And a pool is created
        | size | 1 |
      And sandbox "a" asks for 1 pod
      And the pool has 1 pod
      When the controller's watch of sandboxes is held back
      And sandbox "a" is changed
        | metadata.finalizers[+]                    | example.com/someone-else |
        | metadata.annotations["example.com/audit"] | passed                   |
      And the waiting pods become ready
      And the controller has had time to act
      And the faults stop
      Then sandbox "a" becomes ready with 1 pod
      And sandbox "a" has the fields
        | metadata.finalizers[0]                    | example.com/someone-else |
        | metadata.annotations["example.com/audit"] | passed                   |

  Rule: A pod stays its owner's when somebody removes its labels

    @id:labels-stripped
    Scenario: A direct sandbox keeps a pod that has lost all its labels, and can still grow
      Given direct sandbox "a" is ready with 2 pods
      When the first pod of sandbox "a" is changed
        | metadata.labels | (absent) |
      And sandbox "a" is scaled to 3 pods
      Then sandbox "a" becomes ready with 3 pods
      And sandbox "a" is served by that pod
      And the endpoints of sandbox "a" are the addresses of its pods

  Rule: A pod that is not the controller's own is neither used nor deleted

    @id:strangers-pod-in-the-way
    Scenario: A direct sandbox neither uses nor deletes a stranger's pod that has its pod's name
      Given pod "a-0" is created
        | metadata.labels["batch-sandbox.sandbox.opensandbox.io/name"]      | a |
        | metadata.labels["batch-sandbox.sandbox.opensandbox.io/pod-index"] | 0 |
      When direct sandbox "a" asks for 1 pod
      Then pod "a-0" keeps the fields
        | metadata.ownerReferences   | []       |
        | metadata.deletionTimestamp | (absent) |
      And sandbox "a" never has the fields
        | status.ready | 1 |
      When pod "a-0" is deleted
      And the controller has had time to act
      # Or the wait would be that of the controller's back-off.
      And sandbox "a" is touched
      Then sandbox "a" becomes ready with 1 pod

    @id:orphans-left-alone
    Scenario: A pool neither grants nor deletes the orphaned pods of a deleted pool of its name
      Given a pool with 2 ready pods
      And the pool is deleted
        | propagation | Orphan |
      And the pool goes away
      When a pool is created
        | size | 0 |
      And sandbox "a" asks for 1 pod
      Then those pods are never deleted
      And sandbox "a" never holds more than 0 pods

    @id:strangers-snapshot-kept @feature:pause @feature:snapshots @feature:resilience
    Scenario: A client's snapshot is not deleted for having the name that a pause would take
      Given direct sandbox "a" is ready with 1 pod
      And sandbox "a" is asked for snapshot "a-pause"
      When the commit Job of sandbox "a" succeeds
      And the controller has had time to act
      And sandbox "a" is touched
      Then snapshot "a-pause" is never deleted
