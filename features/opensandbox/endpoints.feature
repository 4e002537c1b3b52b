@api:opensandbox
Feature: Endpoints
  Clients reach a sandbox through the addresses in its endpoints annotation.

  Rule: Endpoints list the address of each pod, in order

    @id:endpoints-in-order
    Scenario Outline: A <mode> sandbox with three pods
      Given a pool with 3 ready pods
      When <mode> sandbox "a" asks for 3 pods
      Then sandbox "a" becomes ready with 3 pods
      And the endpoints of sandbox "a" are the addresses of its pods

      Examples:
        | mode   |
        | direct |
        | pooled |

  Rule: Endpoints follow the pods

    @id:endpoints-after-scale-up
    Scenario: A pooled sandbox grows
      Given a pool with 2 ready pods
      And sandbox "a" is ready with 1 pod
      When sandbox "a" is scaled to 2 pods
      Then sandbox "a" becomes ready with 2 pods
      And the endpoints of sandbox "a" are the addresses of its pods

    @id:endpoints-after-recreation
    Scenario: A direct pod comes back with another address
      Given direct sandbox "a" is ready with 1 pod
      When the pod of sandbox "a" is deleted
      Then sandbox "a" becomes ready without that pod
      And the endpoints of sandbox "a" are the addresses of its pods
