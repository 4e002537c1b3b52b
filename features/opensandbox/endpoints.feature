@api:opensandbox
Feature: Endpoints
  Clients reach a sandbox through the addresses in its endpoints annotation.

  Rule: Endpoints list the address of each pod, in order

    # The order is that of the indexes, or of the grants. It is not that of name, age or address: the four
    # oldest pool pods are unready until after the first grant, and direct pod 0 is made anew.
    @id:endpoints-in-order
    Scenario Outline: The endpoints of a <mode> sandbox list the addresses of its fourteen pods in order
      Given a pool with 4 ready pods
      And every idle pod turns unready
      And new pods are younger than those pods
      And the pool is changed
        | buffer | 0 to 14 |
        | size   | 11      |
      And the pool has 11 pods
      And the controller has had time to act
      And <mode> sandbox "a" is ready with 7 pods
      And new pods are younger than every pod of sandbox "a"
      And the waiting pods become ready
      And the first pod of <loser> is deleted
      And that pod goes away
      And the pool is changed
        | size | 14 |
      And the pool has <idle> idle pods
      When sandbox "a" is scaled to 14 pods
      Then sandbox "a" becomes ready with 14 pods
      And the endpoints of sandbox "a" are the addresses of its pods

      Examples:
        | mode   | loser       | idle |
        | direct | sandbox "a" | 14   |
        | pooled | the pool    | 7    |

  Rule: Endpoints follow the pods

    @id:endpoints-after-scale-up
    Scenario: The endpoints of a pooled sandbox that grows gain the new pod's address
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 1 pod
      When sandbox "a" is scaled to 2 pods
      Then sandbox "a" becomes ready with 2 pods
      And the endpoints of sandbox "a" are the addresses of its pods

    @id:endpoints-after-recreation
    Scenario: The endpoints of a direct sandbox follow a pod that comes back with another address
      Given direct sandbox "a" is ready with 1 pod
      When the pod of sandbox "a" is deleted
      Then sandbox "a" becomes ready without that pod
      And the endpoints of sandbox "a" are the addresses of its pods
