@api:opensandbox
Feature: Pool sizing
  A pool keeps a buffer of idle pods. Its size is the least and the most pods that it has in all, held
  ones included. Inside a buffer band, any number is right.

  Rule: A pool fills its buffer with pods built from its template

    @id:pool-fills-buffer
    Scenario: A new pool fills its buffer with pods that are built from its template
      When a pool is created
        | buffer | 3 |
      Then the pool has 3 idle pods
      And the pods of the pool are built from its template

    @id:pool-fills-band
    Scenario: A new pool with slow pods and the default budget settles inside its buffer band
      Given new pods take 1 second to start
      When a pool is created
        | buffer       | 2 to 6  |
        | scale budget | default |
      Then the pool has 2 to 6 idle pods

  Rule: The buffer is made up for each pod of a grant

    @id:pool-refills-after-grant
    Scenario: A pool refills its buffer after one sandbox is granted two pods
      Given a pool with 2 ready pods
        | buffer | 2       |
        | size   | 0 to 10 |
      When sandbox "a" asks for 2 pods
      Then sandbox "a" holds 2 pods
      And the pool has 2 idle pods

  Rule: The pool's size limits outrank its buffer

    @id:pool-min
    Scenario: A pool whose least size is above its buffer fills to that size
      When a pool is created
        | buffer | 1       |
        | size   | 3 to 10 |
      Then the pool has 3 idle pods

    @id:pool-max
    Scenario: A pool stops at its greatest size when buffer and demand together are above it
      Given a pool with 2 ready pods
        | buffer | 2      |
        | size   | 0 to 3 |
      When sandbox "a" asks for 2 pods
      Then the pool has 3 pods
      And the pool never has more than 3 pods

  Rule: A pool follows changes to its buffer, at the cost of idle pods only

    @id:pool-grows
    Scenario: A pool grows when its buffer is raised
      Given a pool with 1 ready pod
      When the pool is changed
        | buffer | 3       |
        | size   | 0 to 10 |
      Then the pool has 3 idle pods

    @id:pool-shrinks
    Scenario: A pool shrinks when its buffer is lowered
      Given a pool with 4 ready pods
      When the pool is changed
        | buffer | 1      |
        | size   | 0 to 4 |
      Then the pool has 1 idle pod

    # The four oldest pods are unready at first, so the held ones are neither the oldest nor the newest.
    @id:pool-shrinks-around-held-pods
    Scenario: A pool whose buffer is lowered to nothing deletes its idle pods, and no held one
      Given a pool with 4 ready pods
      And every idle pod turns unready
      And new pods are younger than those pods
      And the pool is changed
        | buffer | 0 to 14 |
        | size   | 11      |
      And the pool has 11 pods
      And the controller has had time to act
      And sandbox "a" is ready with 7 pods
      And new pods are younger than every pod of sandbox "a"
      And the waiting pods become ready
      And the pool is changed
        | size | 14 |
      And the pool has 7 idle pods
      And we note every pod of sandbox "a"
      When the pool is changed
        | buffer | 0       |
        | size   | 0 to 14 |
      Then the pool has 7 pods
      And sandbox "a" is served by those pods
