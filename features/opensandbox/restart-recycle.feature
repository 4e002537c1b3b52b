@api:opensandbox @feature:restart-recycle
Feature: Recycling by restart
  Under the Restart strategy, the controller runs a command in each container of a returned pod, through
  pods/exec. Here a container restarts only when it is sent a command.

  Rule: The same pod goes back to the pool, once its containers have restarted

    @id:restart-same-pod
    Scenario: Under Restart, the pod of a deleted sandbox goes idle with its containers restarted
      Given a pool with 1 ready pod
        | recycle | Restart |
        | sidecar | logger  |
      And sandbox "a" is ready with 1 pod
      When sandbox "a" is deleted
      Then that pod is idle again
      And the containers of that pod are
        | main   | restarted |
        | logger | restarted |

    @id:restart-before-grant
    Scenario: Under Restart, a waiting sandbox gets a used pod only once every container has restarted
      Given a pool with 1 ready pod
        | recycle | Restart |
        | sidecar | logger  |
      And sandbox "a" is ready with 1 pod
      And sandbox "b" asks for 1 pod
      And the containers called "logger" are slow to restart
      When sandbox "a" is deleted
      Then sandbox "b" never holds more than 0 pods
      When the containers finish restarting
      Then sandbox "b" is served by that pod

    @id:restart-retried
    Scenario: Under Restart, a used pod reaches the next sandbox though the first command has no effect
      Given a pool with 1 ready pod
        | recycle          | Restart |
        | sidecar          | logger  |
        | restart interval | 2s      |
      And sandbox "a" is ready with 1 pod
      And sandbox "b" asks for 1 pod
      And the containers ignore their first command
      When sandbox "a" is deleted
      Then sandbox "b" is served by that pod

  Rule: Every use of a pod ends in a restart

    @id:restart-after-namesake
    Scenario: Under Restart, a pod is restarted again after a second holder of the same name
      Given a pool with 1 ready pod
        | recycle | Restart |
        | sidecar | logger  |
      And sandbox "a" is ready with 1 pod
      And sandbox "a" is deleted
      And sandbox "a" goes away
      And sandbox "a" is ready with 1 pod
      When sandbox "a" is deleted
      Then that pod is idle again
      And the containers of that pod are
        | main   | restarted |
        | logger | restarted |

    @id:restart-after-second-scale-down @feature:scale-down
    Scenario: Under Restart, a pod is restarted again when one sandbox gives it up a second time
      Given a pool with 1 ready pod
        | recycle | Restart |
        | sidecar | logger  |
      And sandbox "a" is ready with 1 pod
      And sandbox "a" is scaled to 0 pods
      And sandbox "a" holds 0 pods
      And sandbox "a" is scaled to 1 pod
      And sandbox "a" becomes ready with 1 pod
      And we note the pod of sandbox "a"
      When sandbox "a" is scaled to 0 pods
      Then that pod is idle again
      And the containers of that pod are
        | main   | restarted |
        | logger | restarted |

  Rule: The pool says which containers restart, and by which command

    @id:restart-blacklist
    Scenario: Under Restart, a container on the pool's blacklist is not restarted
      Given a pool with 1 ready pod
        | recycle           | Restart |
        | sidecar           | logger  |
        | restart blacklist | logger  |
      And sandbox "a" is ready with 1 pod
      When sandbox "a" is deleted
      Then that pod is idle again
      And the containers of that pod are
        | main   | restarted |
        | logger | untouched |

    @id:restart-command
    Scenario: Under Restart, containers are sent the pool's own command
      Given a pool with 1 ready pod
        | recycle         | Restart      |
        | sidecar         | logger       |
        | restart command | reset --hard |
      And sandbox "a" is ready with 1 pod
      When sandbox "a" is deleted
      Then containers are sent only the command "reset --hard"

    @id:restart-config-garbled
    Scenario: Under Restart, a pool whose settings are not JSON sends the default command
      Given a pool with 1 ready pod
        | recycle                                                       | Restart  |
        | metadata.annotations["sandbox.opensandbox.io/restart-config"] | not JSON |
      And sandbox "a" is ready with 1 pod
      When sandbox "a" is deleted
      Then that pod is idle again
      And containers are sent only the command "kill 1"

  Rule: A pod that cannot be restarted is deleted, and its holder can go

    @id:restart-fallback
    Scenario: Under Restart, a waiting sandbox gets another pod when the used one does not restart
      Given a pool with 1 ready pod
        | recycle          | Restart |
        | sidecar          | logger  |
        | restart attempts | 1       |
        | restart interval | 1s      |
      And sandbox "a" is ready with 1 pod
      And sandbox "b" asks for 1 pod
      And the containers ignore every command
      When sandbox "a" is deleted
      Then sandbox "b" becomes ready without that pod
      And sandbox "a" goes away

    # Only a timer of its own must bring the next attempt. One left from the set-up could, and so could the
    # event of an attempt's own write, if the interval were 1 s and the time were kept in whole seconds.
    @id:restart-fallback-in-quiet-pool
    Scenario: Under Restart, a pod that ignores four attempts is deleted, even in a quiet pool
      Given a pool with 1 ready pod
        | recycle          | Restart |
        | sidecar          | logger  |
        | restart attempts | 4       |
        | restart interval | 2s      |
      And sandbox "a" is ready with 1 pod
      And the containers ignore every command
      And the controller has outlasted its timers
      When sandbox "a" is deleted
      Then that pod goes away
      And sandbox "a" goes away

    @id:restart-failed-pod
    Scenario: Under Restart, a returned pod that has failed is deleted, and its holder goes
      Given a pool with 1 ready pod
        | recycle          | Restart |
        | sidecar          | logger  |
        | restart attempts | 1       |
        | restart interval | 1s      |
      And sandbox "a" is ready with 1 pod
      And the controller stops
      And the pod of sandbox "a" fails
      When sandbox "a" is deleted
      And the controller starts
      Then that pod goes away
      And sandbox "a" goes away
