@api:agent-sandbox
Feature: Expiry in awkward states
  Whatever state a sandbox or a claim is in, and whichever write fails, its shutdown time holds.

  Rule: An expired claim ends the sandbox that it owns, whatever its status says

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/589
    @id:as-expiry-unreported @feature:resilience
    Scenario: An expired claim ends its sandbox, though its status never named one
      Given a pool with 1 ready member
      And pool "empty" with 0 ready members
      When every write to update claim status is refused with 500
      And claim "warm" is created
      And claim "cold" is created
        | pool | empty |
      Then claim "warm" owns 1 sandbox
      And claim "cold" owns 1 sandbox
      When the fault fires
      And the controller stops
      And the faults stop
      And every claim is changed
        | shutdown | 60 seconds ago |
      And the controller starts
      Then claim "cold" owns 0 sandboxes
      And claim "warm" owns 0 sandboxes

  Rule: An expiry is carried through, whichever of its writes fail

    @id:as-expiry-refused-sandbox
    Scenario: A sandbox's expiry is carried through, though each of its writes is refused at first
      Given sandbox "a" is ready
        | service | true |
      When the next 2 writes to update sandbox status are refused with 500
      And the next 2 writes to delete a pod are refused with 500
      And the next 2 writes to delete a service are refused with 500
      And sandbox "a" is changed
        | shutdown | 60 seconds ago |
      Then the cluster has 0 pods
      And the cluster has 0 services
      When the next 2 writes to delete a sandbox are refused with 500
      And sandbox "a" is changed
        | shutdown policy | Delete |
      Then sandbox "a" goes away

    @id:as-expiry-refused-claim
    Scenario: A claim's expiry is carried through, though each of its writes is refused at first
      Given a pool with 0 ready members
      And claim "a" is ready
      When the next 2 writes to update claim status are refused with 500
      And the next 2 writes to delete a sandbox are refused with 500
      And claim "a" is changed
        | shutdown | 60 seconds ago |
      Then the cluster has 0 sandboxes
      When the next 2 writes to delete a claim are refused with 500
      And claim "a" is changed
        | shutdown policy | Delete |
      Then claim "a" goes away

  Rule: What does not run expires too

    @id:as-expiry-waiting-claim
    Scenario: A claim that has no pool, or asks for what is not allowed, still expires
      Given pool "there" with 0 ready members
      When claim "a" is created
        | shutdown        | in 3 seconds |
        | shutdown policy | Delete       |
      And claim "b" is created
        | pool            | there        |
        | labels          | app=web      |
        | shutdown        | in 3 seconds |
        | shutdown policy | Delete       |
      Then claim "a" expires on time
      And the cluster has 0 claims

    @id:as-expiry-suspended
    Scenario: A suspended sandbox loses its service when it expires, and gets it back when revived
      Given sandbox "a" is created
        | mode    | Suspended |
        | service | true      |
      And the cluster has 1 service
      When sandbox "a" is changed
        | shutdown | 60 seconds ago |
      Then the cluster has 0 services
      And sandbox "a" has the fields
        | status.conditions[type=Ready].reason | SandboxExpired |
        | status.serviceFQDN                   | (absent)       |
      When sandbox "a" is changed
        | mode              | Running  |
        | spec.shutdownTime | (absent) |
      Then sandbox "a" has a headless service for its pod alone

  Rule: A claim does not replace a sandbox that has expired by itself

    @id:as-expiry-under-claim
    Scenario: A claim whose sandbox expires by itself reports that, and gets no other pod
      Given a pool with 0 ready members
      And claim "a" is ready
      And "s" stands for the sandbox of claim "a"
      And the pod of claim "a" turns unready
      When sandbox "s" is changed
        | shutdown | 60 seconds ago |
      Then claim "a" reports
        | reason    | SandboxExpired |
        | addresses | none           |
      And the cluster has 0 pods
