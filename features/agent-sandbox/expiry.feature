@api:agent-sandbox
Feature: Expiry
  Sandboxes and claims end at their shutdown time. The policy says whether the object itself stays.

  Rule: A sandbox ends at its shutdown time, and not before

    @id:as-expiry-retain
    Scenario: By default an expired sandbox loses its pod and service on time, and keeps its volume
      Given sandbox "a" is ready
        | service | true |
        | volume  | data |
      When sandbox "a" is changed
        | shutdown | in 2 seconds |
      Then sandbox "a" expires on time
      And sandbox "a" reports
        | Ready     | False          |
        | reason    | SandboxExpired |
        | addresses | none           |
      And the cluster has 0 pods
      And the cluster has 0 services
      And the cluster has 1 volume

    @id:as-expiry-delete
    Scenario: A sandbox with the policy Delete goes away at its shutdown time
      Given sandbox "a" is ready
      When sandbox "a" is changed
        | shutdown        | in 2 seconds |
        | shutdown policy | Delete       |
      Then sandbox "a" expires on time
      And sandbox "a" goes away

    @id:as-expiry-revived
    Scenario: An expired sandbox that is given more time becomes ready again
      Given sandbox "a" is created
        | shutdown | 60 seconds ago |
      And sandbox "a" reports
        | reason | SandboxExpired |
      When sandbox "a" is changed
        | shutdown | in 600 seconds |
      Then sandbox "a" becomes ready

  Rule: A claim ends at its shutdown time, and its sandbox with it

    @id:as-claim-expiry-retain
    Scenario: By default an expired claim stays, loses its sandbox on time and gets no other
      Given a pool with 1 ready member
      And claim "a" is ready
      And "s" stands for the sandbox of claim "a"
      When claim "a" is changed
        | shutdown | in 2 seconds |
      Then claim "a" expires on time
      And sandbox "s" goes away
      And claim "a" has 0 pods
      And claim "a" reports
        | Ready  | False        |
        | reason | ClaimExpired |

    @id:as-claim-expiry-delete
    Scenario: A claim with the policy Delete goes away at its shutdown time, with its sandbox
      Given a pool with 0 ready members
      And claim "a" is ready
      When claim "a" is changed
        | shutdown        | in 2 seconds |
        | shutdown policy | Delete       |
      Then claim "a" expires on time
      And claim "a" goes away
      And the cluster has 0 sandboxes

    @id:as-claim-expiry-foreground
    Scenario: An expired claim with the policy DeleteForeground stays until its pod is gone
      Given a pool with 0 ready members
      And claim "a" is ready
      And the pod of claim "a" is slow to terminate
      When claim "a" is changed
        | shutdown        | 60 seconds ago   |
        | shutdown policy | DeleteForeground |
      Then claim "a" has 0 pods
      And the cluster has 1 claim
      When that pod finishes terminating
      Then claim "a" goes away

    @id:as-claim-expired-at-birth
    Scenario: A claim that is created past its shutdown time takes no member
      Given a pool with 1 ready member
      When claim "a" is created
        | shutdown | 60 seconds ago |
      Then claim "a" reports
        | reason | ClaimExpired |
      And sandbox "m1" is a member of the pool

    @id:as-claim-ttl
    Scenario: A claim's time to live counts from the end of its pod
      Given a pool with 0 ready members
      And claim "a" is ready
        | seconds after finishing | 2 |
      When the pod of claim "a" runs to completion
      Then claim "a" expires on time
      And the cluster has 0 sandboxes

  Rule: A shutdown time that was put off does not fire

    @id:as-expiry-postponed
    Scenario Outline: A <kind> whose shutdown time is put off keeps its pod past the old time
      Given a pool with 0 ready members
      And <kind> "a" is ready
      And we note the pod of <kind> "a"
      When <kind> "a" is changed
        | shutdown | in 3 seconds |
      And the controller has had time to act
      And the shutdown of <kind> "a" is put off
      Then that pod is never deleted

      Examples:
        | kind    |
        | sandbox |
        | claim   |
