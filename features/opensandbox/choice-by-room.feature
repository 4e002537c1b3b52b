@api:opensandbox @feature:choice-by-room
Feature: Choosing a pool that has room
  A choice is final, so a sandbox that is sent to a pool that cannot serve it waits there while others idle.

  # https://github.com/opensandbox-group/OpenSandbox/pull/1143
  Rule: A pool is chosen only if its greatest size, less its held pods, covers the sandbox's replicas

    @id:choice-room
    Scenario: A sandbox that takes any pool gets the one with room for all its replicas
      Given pool "small" with 2 ready pods
      And pool "taken" with 4 ready pods
      And pool "growing" with 1 ready pod
        | buffer | 0      |
        | size   | 1 to 4 |
      And sandbox "in-taken" is ready with 2 pods
        | pool | taken |
      And sandbox "in-growing" is ready with 1 pod
        | pool | growing |
      When sandbox "a" asks for 3 pods
        | pool | * |
      Then sandbox "a" has the fields
        | spec.poolRef | (same as metadata.name of pool "growing") |
      And sandbox "a" becomes ready with 3 pods

    @id:choice-waits-for-room
    Scenario: A sandbox that takes any pool chooses none while the only one is full
      Given a pool with 1 ready pod
      And sandbox "b" is ready with 1 pod
      When sandbox "a" asks for 1 pod
        | pool | * |
      Then sandbox "a" keeps the fields
        | spec.poolRef | "*" |
      When sandbox "b" is deleted
      And the controller has had time to act
      # Or the wait would be that of the controller's back-off.
      And sandbox "a" is touched
      Then sandbox "a" becomes ready with 1 pod

  @feature:resilience
  Rule: A pool that will not serve the sandbox is not chosen, whatever its status says

    @id:choice-skips-useless-pool
    Scenario: A pool that is being deleted, has no template or owes its room to others is not chosen
      Given pool "leaving" with 1 ready pod
        | metadata.finalizers[+] | example.com/someone-else |
      And pool "leaving" is deleted
      And pool "blank" is created
        | spec.template | (absent) |
      And new pods stay pending
      And pool "promised" is created
        | size | 1 |
      And sandbox "b" asks for 1 pod
        | pool | promised |
      When sandbox "a" asks for 1 pod
        | pool | * |
      Then sandbox "a" keeps the fields
        | spec.poolRef | "*" |
