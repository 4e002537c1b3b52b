@api:opensandbox
Feature: Direct pods
  A sandbox with a template and no pool gets pods of its own, one for each index.

  Rule: A direct sandbox gets one pod for each replica, built from its template

    @id:direct-pod-per-replica
    Scenario: A direct sandbox of three replicas becomes ready with three pods
      When direct sandbox "a" asks for 3 pods
      Then sandbox "a" becomes ready with 3 pods

    @id:direct-pod-template
    Scenario: A direct sandbox's pods are built from its template
      When direct sandbox "a" asks for 2 pods
      Then sandbox "a" has 2 pods
      And the pods of sandbox "a" are built from its template

    @id:direct-pod-names
    Scenario: A direct sandbox's pods are named and labelled by index, and carry its identity label
      When direct sandbox "a" asks for 2 pods
      Then the pods of sandbox "a" are named and labelled by index
      And the pods of sandbox "a" carry its identity label

  Rule: Raising replicas adds pods and leaves the others alone

    @id:direct-scale-up
    Scenario: A direct sandbox that grows from one pod to three keeps the first
      Given direct sandbox "a" is ready with 1 pod
      And we note the pod of sandbox "a"
      When sandbox "a" is scaled to 3 pods
      Then sandbox "a" becomes ready with 3 pods
      And sandbox "a" is served by that pod

  Rule: A deleted pod is created again under its index

    @id:direct-pod-recreated
    Scenario: A direct sandbox whose pod is deleted gets another under the same index
      Given direct sandbox "a" is ready with 2 pods
      When the first pod of sandbox "a" is deleted
      Then sandbox "a" becomes ready without that pod
      And the pods of sandbox "a" are named and labelled by index

  Rule: A refused creation is tried again

    @id:direct-create-over-quota
    Scenario: A direct sandbox whose pods a quota refuses gets them once the quota allows it
      When every write to create a pod is refused by a quota
      And direct sandbox "a" asks for 2 pods
      And the fault fires
      And the controller has had time to act
      And the faults stop
      Then sandbox "a" becomes ready with 2 pods

    @id:direct-create-refused
    Scenario: A direct sandbox gets all three pods though the second is refused once
      When write 2 to create a pod is refused with 500
      And direct sandbox "a" asks for 3 pods
      Then sandbox "a" becomes ready with 3 pods
