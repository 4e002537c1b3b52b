@api:kruise-agents
Feature: Recycling
  A claimed sandbox that is given back, by two annotations, returns to its set. Where new pods stay pending, the set's
  other member does not start, so the set keeps the one that returns.

  Rule: A sandbox that is given back becomes a member again

    @id:ka-recycle
    Scenario: A sandbox that is given back loses its claim's marks, and serves the next claim on the same pod
      Given a pool with 1 spare
      And new pods stay pending
      And claim "a" is ready
        | spec.labels.team      | red            |
        | spec.annotations.note | hello          |
        | shutdown              | in 600 seconds |
      And "s" stands for the sandbox of claim "a"
      And we note the pod of claim "a"
      When sandbox "s" is changed
        | pause      | in 600 seconds |
        | given back | true           |
      Then that pod is idle again
      And sandbox "s" has the fields
        | status.recycledCount                                | 1        |
        | metadata.labels["agents.kruise.io/sandbox-claimed"] | "false"  |
        | metadata.labels["agents.kruise.io/claim-name"]      | (absent) |
        | metadata.annotations["agents.kruise.io/owner"]      | (absent) |
        | metadata.labels.team                                | (absent) |
        | metadata.annotations.note                           | (absent) |
        | spec.shutdownTime                                   | (absent) |
        | spec.pauseTime                                      | (absent) |
      When claim "b" is created
      Then claim "b" becomes ready

    @id:ka-recycle-surplus
    Scenario: A set that gets a sandbox back goes down to its size again
      Given a pool with 1 spare
      And claim "a" is ready
      And the pool has 1 spare sandbox
      When the sandbox of claim "a" is changed
        | given back | true |
      Then claim "a" holds no sandbox
      And the pool has 1 spare sandbox

    @id:ka-recycle-pod-labels @feature:resilience
    Scenario: The pod of a recycled sandbox carries nothing of its last claim
      Given a pool with 1 spare
      And new pods stay pending
      And claim "a" is ready
        | spec.labels.team | red |
      And we note the pod of claim "a"
      And that pod has the fields
        | metadata.labels.team | red |
      When the sandbox of claim "a" is changed
        | given back | true |
      Then that pod is idle again
      And that pod has the fields
        | metadata.labels.team                      | (absent) |
        | metadata.labels["agents.kruise.io/owner"] | (absent) |

    @id:ka-recycle-interrupted @feature:resilience
    Scenario: A sandbox that is claimed while its recycling is still to be recorded stays with that claim
      Given a pool with 1 spare
      And new pods stay pending
      And claim "a" is ready
      When the controller stops just after the next write to return a sandbox to its pool
      And the sandbox of claim "a" is changed
        | given back | true |
      And the fault fires
      And the next 6 writes to update sandbox status are refused with 500
      And claim "b" is created
        | spec.createOnNoStock | false |
      And the controller starts
      Then claim "b" becomes ready

  Rule: A sandbox that is unfit for its set does not return to it

    @id:ka-recycle-outdated
    Scenario: A sandbox that is given back after its set's template has changed is deleted
      Given a pool with 1 spare
      And new pods stay pending
      And claim "a" is ready
      And "s" stands for the sandbox of claim "a"
      And the pool is changed
        | image | sandbox.invalid/main:2 |
      And the controller has seen the change to the pool
      When sandbox "s" is changed
        | given back | true |
      Then sandbox "s" goes away
      And sandbox "s" never has the fields
        | metadata.labels["agents.kruise.io/sandbox-claimed"] | "false" |

    @id:ka-recycle-volume
    Scenario: A sandbox with a volume is refused recycling, and stays with its claim
      Given a pool with 1 spare
        | volume | data |
      And claim "a" is ready
      When the sandbox of claim "a" is changed
        | given back | true |
      Then the sandbox of claim "a" has the fields
        | status.conditions[type=Recycling].reason | RecyclingRejected |
      And claim "a" becomes ready

    @id:ka-recycle-paused
    Scenario: A paused sandbox is refused recycling, and stays with its claim
      Given a pool with 1 spare
      And claim "a" is ready
      And the sandbox of claim "a" is changed
        | spec.paused | true |
      And claim "a" has no pod
      When the sandbox of claim "a" is changed
        | given back | true |
      Then the sandbox of claim "a" has the fields
        | status.phase                             | Paused            |
        | status.conditions[type=Recycling].reason | RecyclingRejected |

    @id:ka-recycle-not-enabled
    Scenario: A sandbox is not recycled by the request alone, without the annotation that allows it
      Given a pool with 1 spare
      And claim "a" is ready
      When the sandbox of claim "a" is changed
        | metadata.annotations["agents.kruise.io/cleanup"] | "true" |
      Then claim "a" never holds no sandbox
