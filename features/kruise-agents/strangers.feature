@api:kruise-agents @feature:resilience
Feature: What belongs to others
  People and other controllers put their own metadata on a sandbox, and may take its pod over.
  The desired state includes that the controller has removed nothing of "the stranger".

  Rule: The labels, annotations, finalizers and owners that others have set survive

    @id:ka-strangers-marks
    Scenario: A claim keeps what others have put on the member that it takes
      Given ConfigMap "stranger" is created
      And a pool with 1 spare
      And every sandbox of the pool is changed
        | metadata.labels["stranger.example.com/mark"]       | kept                                           |
        | metadata.annotations["stranger.example.com/mark"]  | kept                                           |
        | metadata.finalizers[+]                             | stranger.example.com/mark                      |
        | metadata.ownerReferences[name=stranger].apiVersion | v1                                             |
        | metadata.ownerReferences[name=stranger].kind       | ConfigMap                                      |
        | metadata.ownerReferences[name=stranger].uid        | (same as metadata.uid of ConfigMap "stranger") |
      And new pods stay pending
      When claim "a" is created
        | spec.createOnNoStock | false |
      Then claim "a" becomes ready
      And every object reaches its desired state

    @id:ka-strangers-finalizer
    Scenario: A pause keeps a finalizer that was added while its first write was on the way
      Given sandbox "a" is ready
      And the controller has had time to act
      When the next write to edit a sandbox is held back
      And sandbox "a" is changed
        | spec.paused | true |
      And the fault fires
      And sandbox "a" is changed
        | metadata.finalizers[+] | stranger.example.com/mark |
      And the faults stop
      Then every object reaches its desired state

  Rule: A pod that someone else controls is not deleted

    @id:ka-strangers-pod
    Scenario: A pause spares a pod that has been given to another owner
      Given ConfigMap "stranger" is created
      And sandbox "a" is ready
      And the pod of sandbox "a" is changed
        | metadata.ownerReferences                           | []                                             |
        | metadata.ownerReferences[name=stranger].apiVersion | v1                                             |
        | metadata.ownerReferences[name=stranger].kind       | ConfigMap                                      |
        | metadata.ownerReferences[name=stranger].uid        | (same as metadata.uid of ConfigMap "stranger") |
        | metadata.ownerReferences[name=stranger].controller | true                                           |
      And the controller has had time to act
      When sandbox "a" is changed
        | spec.paused | true |
      Then pod "a" is never deleted
