@api:agent-sandbox
Feature: Suspend and resume
  A suspended sandbox gives up its pod and keeps the rest.

  Rule: A sandbox is Suspended once its pod is gone

    @id:as-suspend
    Scenario: A sandbox reports Suspended only once its pod has finished terminating
      Given sandbox "a" is ready
      And the pod of sandbox "a" is slow to terminate
      When sandbox "a" is changed
        | mode | Suspended |
      Then sandbox "a" has 0 pods
      And sandbox "a" reports
        | Ready     | False |
        | Suspended | False |
      When that pod finishes terminating
      Then sandbox "a" reports
        | Suspended | True             |
        | reason    | SandboxSuspended |
        | addresses | none             |

  Rule: A resumed sandbox carries on with what it had

    @id:as-resume
    Scenario: A suspended sandbox keeps its service, and resumes with its own volume
      Given sandbox "a" is ready
        | service | true |
        | volume  | data |
      When sandbox "a" is changed
        | mode | Suspended |
      Then the cluster has 0 pods
      And the cluster has 1 service
      When sandbox "a" is changed
        | mode | Running |
      Then sandbox "a" reports
        | Ready     | True  |
        | Suspended | False |
      And the pod of sandbox "a" uses its own volume "data"

    @id:as-suspend-claimed
    Scenario: A claim is not ready while its sandbox is suspended, and has the same one after a resume
      Given a pool with 1 ready member
      And claim "a" is ready
      And "s" stands for the sandbox of claim "a"
      When sandbox "s" is changed
        | mode | Suspended |
      Then claim "a" has 0 pods
      And claim "a" reports
        | Ready | False |
      When sandbox "s" is changed
        | mode | Running |
      Then claim "a" becomes ready
      And claim "a" gets sandbox "s"
