@api:opensandbox @feature:long-names
Feature: Names of more than 63 characters
  An object's name may have 253 characters, but a label value only 63. Up to 63, the label is the name
  itself. Beyond that it is any valid value that is stable, and that differs for names which begin alike.

  Rule: A sandbox or pool with a long name gets its pods

    @id:long-name-direct
    Scenario Outline: A direct sandbox with a name of <length> characters gets its pods, named and labelled
      Given "a" stands for a name of <length> characters
      When direct sandbox "a" asks for 2 pods
      Then sandbox "a" becomes ready with 2 pods
      And the pods of sandbox "a" are named and labelled by index
      And the pods of sandbox "a" carry its identity label

      Examples:
        | length |
        | 63     |
        | 64     |
        | 253    |

    # https://github.com/opensandbox-group/OpenSandbox/pull/1610
    @id:long-name-pooled
    Scenario Outline: A pooled sandbox with a name of <length> characters is granted a pod
      Given "a" stands for a name of <length> characters
      And a pool with 1 ready pod
        | identity labels | on |
      When sandbox "a" asks for 1 pod
      Then sandbox "a" becomes ready with 1 pod

      Examples:
        | length |
        | 64     |
        | 253    |

    @id:long-name-pool
    Scenario Outline: A pool with a name of <length> characters labels its pods, and serves a sandbox
      Given "pool" stands for a name of <length> characters
      When a pool is created
        | size | 2 |
      And sandbox "a" asks for 1 pod
      Then sandbox "a" becomes ready with 1 pod
      And the pods of the pool carry its identity label

      Examples:
        | length |
        | 63     |
        | 64     |
        | 253    |

    @id:long-name-dash
    Scenario: A direct sandbox gets its pod though any cut of its long name would end on a dash
      Given "a" stands for a name of 80 characters
        | dashes at | 30 to 64 |
      When direct sandbox "a" asks for 1 pod
      Then sandbox "a" becomes ready with 1 pod

  Rule: The label for a long name is its own, and stable

    # https://github.com/opensandbox-group/OpenSandbox/pull/1610
    @id:long-name-label @feature:identity-label
    Scenario Outline: The pods of a pooled sandbox with a name of <length> characters carry its identity label
      Given "a" stands for a name of <length> characters
      And a pool with 2 ready pods
        | identity labels | on |
      When sandbox "a" asks for 2 pods
      Then the pods of sandbox "a" carry its identity label

      Examples:
        | length |
        | 63     |
        | 64     |
        | 253    |

    @id:long-names-alike-direct
    Scenario: Direct sandboxes whose names share 63 characters get their own pods and labels
      Given "a" stands for a name of 64 characters
      And "b" stands for a name of 64 characters
      When direct sandbox "a" asks for 1 pod
      And direct sandbox "b" asks for 1 pod
      Then every sandbox becomes ready with 1 pod
      And the pods of sandbox "a" carry its identity label

    # https://github.com/opensandbox-group/OpenSandbox/pull/1610
    @id:long-names-alike-pooled @feature:identity-label
    Scenario: Pooled sandboxes whose names share 63 characters get their own pods and labels
      Given "a" stands for a name of 64 characters
      And "b" stands for a name of 64 characters
      And a pool with 2 ready pods
        | identity labels | on |
      When sandbox "a" asks for 1 pod
      And sandbox "b" asks for 1 pod
      Then every sandbox becomes ready with 1 pod
      And the pods of sandbox "a" carry its identity label

    @id:long-names-alike-pools
    Scenario: Pools whose names share 63 characters get their own pods and labels
      Given "p" stands for a name of 64 characters
      And "q" stands for a name of 64 characters
      When pool "p" is created
        | buffer | 1 |
      And pool "q" is created
        | buffer | 2 |
      Then pool "p" has 1 idle pod
      And pool "q" has 2 idle pods
      And the pods of pool "p" carry its identity label

    @id:long-name-stable
    Scenario: A sandbox with a long name gives the same identity label to a pod added after a restart
      Given "a" stands for a name of 100 characters
      When direct sandbox "a" asks for 1 pod
      Then sandbox "a" becomes ready with 1 pod
      When the controller restarts
      And sandbox "a" is scaled to 2 pods
      Then sandbox "a" becomes ready with 2 pods
      And the pods of sandbox "a" carry its identity label

  @feature:pause
  Rule: A sandbox with a long name can be paused

    @id:long-name-pause
    Scenario: A pause gets its commit Job though the sandbox's name leaves no room for a suffix
      Given "a" stands for a name of 60 characters
      And direct sandbox "a" is ready with 1 pod
      When sandbox "a" is asked to pause
      Then sandbox "a" has 1 open commit Job
