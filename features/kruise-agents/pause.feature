@api:kruise-agents
Feature: Pause and resume
  A paused sandbox gives up its pod, and keeps everything else.

  Rule: A sandbox is paused once its pod is gone

    @id:ka-pause
    Scenario: A paused sandbox stops its pod, and says that it is paused only when the pod is gone
      Given sandbox "a" is ready
      And the pod of sandbox "a" is slow to terminate
      When sandbox "a" is changed
        | spec.paused | true |
      Then the cluster has 1 terminating pod
      And sandbox "a" never has the fields
        | status.conditions[type=SandboxPaused].status | "True" |
      When that pod finishes terminating
      Then sandbox "a" has the fields
        | status.phase                                 | Paused  |
        | status.conditions[type=SandboxPaused].status | "True"  |
        | status.conditions[type=Ready].status         | "False" |
      And the cluster has no pod

    @id:ka-pause-time
    Scenario: A sandbox pauses itself at its pause time, and one with a later time runs on
      Given sandbox "a" is ready
      And sandbox "b" is ready
        | pause | in 600 seconds |
      When sandbox "a" is changed
        | pause | in 4 seconds |
      Then sandbox "a" has the fields
        | spec.paused                                  | true   |
        | status.conditions[type=SandboxPaused].status | "True" |
      And sandbox "b" becomes ready

    @id:ka-pause-deleted
    Scenario: A paused sandbox can be deleted
      Given sandbox "a" is ready
      And sandbox "a" is changed
        | spec.paused | true |
      And the cluster has no pod
      When sandbox "a" is deleted
      Then sandbox "a" goes away

  Rule: A resumed sandbox runs on a new pod, with its old volumes

    @id:ka-resume
    Scenario: A resumed sandbox becomes ready on a new pod, and keeps its volume
      Given sandbox "a" is ready
        | volume | data |
      When sandbox "a" is changed
        | spec.paused | true |
      And the controller has had time to act
      Then the cluster has no pod
      And volume "data-a" is never deleted
      When sandbox "a" is changed
        | spec.paused | false |
      Then sandbox "a" becomes ready
      And sandbox "a" has the fields
        | status.podInfo.podUID                         | (same as metadata.uid of pod "a") |
        | status.podInfo.podIP                          | (same as status.podIP of pod "a") |
        | status.conditions[type=SandboxResumed].status | "True"                            |
      And pod "a" has the fields
        | spec.volumes[name=data].persistentVolumeClaim.claimName | data-a |
      And volume "data-a" is never deleted

    @id:ka-resume-unready
    Scenario: A resumed sandbox is not Ready before its new pod is
      Given sandbox "a" is ready
      And sandbox "a" is changed
        | spec.paused | true |
      And sandbox "a" has the fields
        | status.conditions[type=SandboxPaused].status | "True" |
      And new pods run but stay unready
      When sandbox "a" is changed
        | spec.paused | false |
      Then the cluster has 1 pod
      And sandbox "a" never has the fields
        | status.conditions[type=Ready].status | "True" |

    @id:ka-resume-early
    Scenario: A sandbox that is resumed while its old pod is still stopping becomes ready on a new one
      Given sandbox "a" is ready
      And the pod of sandbox "a" is slow to terminate
      And sandbox "a" is changed
        | spec.paused | true |
      And the cluster has 1 terminating pod
      When sandbox "a" is changed
        | spec.paused | false |
      And the controller has had time to act
      And that pod finishes terminating
      Then sandbox "a" becomes ready

  Rule: A pause that is interrupted does not end the sandbox

    @id:ka-pause-interrupted @feature:resilience
    Scenario: A sandbox can be resumed though the controller was killed just after it stopped the pod
      Given sandbox "a" is ready
      When the controller is killed just after the next write to delete a pod
      And sandbox "a" is changed
        | spec.paused | true |
      Then sandbox "a" has the fields
        | status.conditions[type=SandboxPaused].status | "True" |
      When sandbox "a" is changed
        | spec.paused | false |
      Then sandbox "a" becomes ready
