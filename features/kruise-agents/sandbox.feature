@api:kruise-agents
Feature: Sandbox
  A sandbox runs one pod of its own name, and reports on it. When that pod ends, so does the sandbox.

  Rule: A sandbox starts one pod, and says where it runs

    @id:ka-sandbox-runs
    Scenario: A sandbox starts a pod from its template, and reports the pod's address and node
      When sandbox "a" is created
        | image                              | sandbox.invalid/main:2 |
        | spec.template.metadata.labels.team | red                    |
      Then sandbox "a" becomes ready
      And pod "a" has the fields
        | spec.containers[0].image | sandbox.invalid/main:2 |
        | metadata.labels.team     | red                    |
      And sandbox "a" has the fields
        | status.podInfo.podIP      | (same as status.podIP of pod "a")  |
        | status.sandboxIp          | (same as status.podIP of pod "a")  |
        | status.podInfo.podUID     | (same as metadata.uid of pod "a")  |
        | status.podInfo.nodeName   | (same as spec.nodeName of pod "a") |
        | status.observedGeneration | (same as metadata.generation)      |

    # https://github.com/openkruise/agents/commit/9da959a0
    @id:ka-sandbox-template-ref
    Scenario: A sandbox that only names a template gets a pod from that template
      Given a template is created
        | image | sandbox.invalid/main:2 |
      And the controller has had time to act
      When sandbox "a" is created
        | template | template |
      Then sandbox "a" becomes ready
      And pod "a" has the fields
        | spec.containers[0].image | sandbox.invalid/main:2 |

    @id:ka-sandbox-volumes
    Scenario: A sandbox owns a volume for its volume template, and its pod uses it
      When sandbox "a" is created
        | volume | data |
      Then sandbox "a" owns 1 volume
      And pod "a" has the fields
        | spec.volumes[name=data].persistentVolumeClaim.claimName | (same as metadata.name of volume "data-a") |

  Rule: A sandbox's status follows its pod

    # https://github.com/openkruise/agents/pull/455
    @id:ka-sandbox-pending
    Scenario: A sandbox reports Pending for as long as its pod waits for a node
      Given new pods stay pending
      When sandbox "a" is created
      Then sandbox "a" has the fields
        | status.phase | Pending |
      When the waiting pods become ready
      Then sandbox "a" becomes ready

    @id:ka-sandbox-readiness
    Scenario: A running sandbox is Ready only while its pod is
      Given new pods run but stay unready
      When sandbox "a" is created
      Then sandbox "a" has the fields
        | status.phase                         | Running      |
        | status.conditions[type=Ready].status | (not "True") |
      When the waiting pods become ready
      Then sandbox "a" becomes ready
      When the pod of sandbox "a" turns unready
      Then sandbox "a" has the fields
        | status.phase                         | Running |
        | status.conditions[type=Ready].status | "False" |

    # https://github.com/openkruise/agents/pull/626
    @id:ka-sandbox-create-refused
    Scenario: A sandbox whose pod is refused says so, and starts once the pod is let in
      When every write to create a pod is refused by a quota
      And sandbox "a" is created
      Then sandbox "a" has the fields
        | status.conditions[type=Ready].status | "False"         |
        | status.conditions[type=Ready].reason | PodCreateFailed |
      When the faults stop
      Then sandbox "a" becomes ready

  Rule: A sandbox ends with its pod, and gets no other

    @id:ka-sandbox-ends
    Scenario Outline: A sandbox whose pod <ends> is <phase> for good
      Given sandbox "a" is ready
      When the pod of sandbox "a" <ends>
      Then sandbox "a" has the fields
        | status.phase | <phase> |
      When sandbox "a" is touched
      Then the cluster never has more than 1 pod, past or present

      Examples:
        | ends               | phase     |
        | is deleted         | Failed    |
        | fails              | Failed    |
        | runs to completion | Succeeded |

    @id:ka-sandbox-ended-unready @feature:resilience
    Scenario: A sandbox whose pod fails stops saying that it is Ready
      Given sandbox "a" is ready
      When the pod of sandbox "a" fails
      Then sandbox "a" has the fields
        | status.phase                         | Failed       |
        | status.conditions[type=Ready].status | (not "True") |

  Rule: A deleted sandbox leaves nothing behind

    @id:ka-sandbox-deleted
    Scenario: A deleted sandbox takes its pod and its volume with it
      Given sandbox "a" is ready
        | volume | data |
      When sandbox "a" is deleted
      Then sandbox "a" goes away
      And the cluster has no pod
      And the cluster has no volume

    # https://github.com/openkruise/agents/pull/264
    @id:ka-sandbox-deleted-bare
    Scenario: A sandbox with the controller's finalizer can be deleted though it has lost its template
      Given sandbox "a" is ready
        | metadata.finalizers[+] | agents.kruise.io/sandbox |
      When sandbox "a" is changed
        | spec.template | (absent) |
      And the controller has had time to act
      And sandbox "a" is deleted
      Then sandbox "a" goes away
      And the cluster has no pod

  Rule: A sandbox does not run on the pod of an earlier namesake

    # https://github.com/openkruise/agents/pull/757
    @id:ka-sandbox-namesake
    Scenario: A sandbox that is made again waits until its predecessor's pod is gone
      Given sandbox "a" is ready
      And the pod of sandbox "a" is slow to terminate
      And sandbox "a" is deleted
      And sandbox "a" goes away
      When sandbox "a" is created
      Then sandbox "a" never has the fields
        | status.phase | Running |
      When that pod finishes terminating
      Then sandbox "a" becomes ready

  Rule: A sandbox does not wait for a pod that has gone

    @id:ka-sandbox-pod-unseen @feature:resilience
    Scenario: A sandbox whose pod is deleted before the controller has seen it gets another, or fails
      Given new pods stay pending
      And the controller's watch of pods is held back
      And sandbox "a" is created
      And sandbox "a" has 1 pod
      And the controller has had time to act
      When the pod of sandbox "a" is deleted
      And the controller has had time to act
      And the controller's watch of pods expires
      And the faults stop
      Then every object reaches its desired state
      And sandbox "a" never has the fields
        | status.phase | Succeeded |
