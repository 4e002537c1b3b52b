@api:agent-sandbox
Feature: Children that exist already
  An object may have the name that a child would get. It is taken over only if it has no owner and is offered.
  https://github.com/kubernetes-sigs/agent-sandbox/pull/828
  https://github.com/kubernetes-sigs/agent-sandbox/pull/944
  https://github.com/kubernetes-sigs/agent-sandbox/pull/1337

  Rule: A network policy that is not the template's is neither rewritten nor deleted

    @id:as-foreign-policy
    Scenario: Managed and Unmanaged templates, and a claim, meet strangers' policies and ownerless ones
      Given a pool with 0 ready members
      And network policy "a-network-policy" belongs to someone else
      And network policy "b-network-policy" belongs to someone else
      And network policy "c-network-policy" is created
      And network policy "d-network-policy" is created
      When template "a" is created
      And template "b" is created
        | network policy | Unmanaged |
      And template "c" is created
      And template "d" is created
        | network policy | Unmanaged |
      And claim "c" is created
      Then network policy "a-network-policy" is left alone
      And network policy "b-network-policy" is left alone
      And network policy "c-network-policy" is left alone
      And network policy "d-network-policy" is left alone

  Rule: A sandbox is not ready while a child that it needs is not its own

    @id:as-foreign-service-wanted
    Scenario: One service is a stranger's, one is not offered, and one is offered but not headless
      Given service "a" belongs to someone else
      And service "b" is created
      And service "c" is created
        | metadata.labels["agents.x-k8s.io/adoptable"] | true         |
        | spec.clusterIP                               | (absent)     |
        | spec.ports                                   | [{port: 80}] |
      When sandbox "a" is created
        | service | true |
      And sandbox "b" is created
        | service | true |
      And sandbox "c" is created
        | service | true |
      Then every sandbox has the fields
        | status.conditions[type=Ready].status | "False"  |
        | status.service                       | (absent) |
      And every service has the fields
        | spec.selector["example.com/app"]           | someone-else |
        | metadata.ownerReferences[kind=Sandbox].uid | (absent)     |

    @id:as-foreign-volume
    Scenario: One volume is a stranger's, and one has no owner but is not offered
      Given volume "data-a" belongs to someone else
      And volume "data-b" is created
      When sandbox "a" is created
        | volume | data |
      And sandbox "b" is created
        | volume | data |
      Then every sandbox has the fields
        | status.conditions[type=Ready].status | "False" |
      And every volume has the fields
        | metadata.ownerReferences[kind=Sandbox].uid | (absent) |

    @id:as-foreign-volume-unmounted @feature:resilience
    Scenario: No pod starts on a stranger's volume
      Given volume "data-a" belongs to someone else
      When sandbox "a" is created
        | volume | data |
      Then sandbox "a" has the fields
        | status.conditions[type=Ready].status | "False" |
      And the cluster has 0 pods

  Rule: A sandbox that stops ends nothing of others, and reports nothing of theirs

    @id:as-foreign-expiry
    Scenario: Expired sandboxes have the names of a stranger's objects and of ownerless ones
      Given pod "a" belongs to someone else
      And service "a" belongs to someone else
      And pod "b" is created
      And service "b" is created
      When sandbox "a" is created
        | shutdown        | 60 seconds ago |
        | shutdown policy | Delete         |
      And sandbox "b" is created
        | shutdown        | 60 seconds ago |
        | shutdown policy | Delete         |
      Then the cluster has 0 sandboxes
      And the cluster has 2 ready pods
      And the cluster has 2 services

    @id:as-foreign-suspension
    Scenario: Suspended sandboxes have the names of a stranger's pod and of an ownerless one
      Given pod "a" belongs to someone else
      And pod "b" is created
      And the cluster has 2 ready pods
      When sandbox "a" is created
        | mode | Suspended |
      And sandbox "b" is created
        | mode | Suspended |
      Then every sandbox has the fields
        | status.conditions[type=Ready].status | "False"  |
        | status.podIPs                        | (absent) |
        | status.nodeName                      | (absent) |
      And the cluster has 2 ready pods

    @id:as-stale-suspension @feature:resilience
    Scenario: The pod has gone to someone else, which the controller has not seen, and the sandbox is suspended
      Given sandbox "a" is ready
      When the controller's watch of pods is held back
      And pod "a" belongs to someone else
      And sandbox "a" is changed
        | mode | Suspended |
      And the controller's timers have run out
      And the faults stop
      Then the cluster has 1 ready pod

    @id:as-foreign-pod-named
    Scenario: A running, a suspended and an expired sandbox name another sandbox's pod as theirs
      Given sandbox "victim" is ready
      And we note the pod of sandbox "victim"
      When sandbox "a" is created
        | metadata.annotations["agents.x-k8s.io/pod-name"] | victim |
      And sandbox "b" is created
        | metadata.annotations["agents.x-k8s.io/pod-name"] | victim    |
        | mode                                             | Suspended |
      And sandbox "c" is created
        | metadata.annotations["agents.x-k8s.io/pod-name"] | victim         |
        | shutdown                                         | 60 seconds ago |
      Then sandbox "a" becomes ready without that pod
      And sandbox "victim" becomes ready on that pod

    @id:as-foreign-sandbox-expiry
    Scenario: An expired claim's sandbox has gone to someone else
      Given a pool with 0 ready members
      And claim "a" is ready
      And "s" stands for the sandbox of claim "a"
      When the controller stops
      And sandbox "s" belongs to someone else
      And claim "a" is changed
        | shutdown | 60 seconds ago |
      And the controller starts
      Then claim "a" reports
        | reason | ClaimExpired |
      And sandbox "s" becomes ready

    @id:as-stale-foreign-sandbox @feature:resilience
    Scenario: A claim's sandbox has gone to someone else, which the controller has not seen, and the claim expires
      Given a pool with 0 ready members
      And claim "a" is ready
      And "s" stands for the sandbox of claim "a"
      When the controller's watch of sandboxes is held back
      And sandbox "s" belongs to someone else
      And claim "a" is changed
        | shutdown | 60 seconds ago |
      And the controller's timers have run out
      And the faults stop
      Then the cluster has 1 sandbox

  Rule: A sandbox takes over the ownerless children that it needs and that are offered to it

    @id:as-adoptable-children
    Scenario: Two services and a volume are labelled adoptable, and the first writes to them are refused
      Given service "a" is created
        | metadata.labels["agents.x-k8s.io/adoptable"] | true         |
        | spec.ports                                   | [{port: 81}] |
      And volume "data-a" is created
        | metadata.labels["agents.x-k8s.io/adoptable"] | true |
      When the next write to change a service is refused with 500
      And the next write to change a volume is refused with 500
      And sandbox "a" is created
        | service | true |
        | ports   | 8080 |
        | volume  | data |
      Then sandbox "a" has a headless service for its pod alone
      And the service of sandbox "a" has the ports "8080/TCP"
      And sandbox "a" owns 1 volume
      When service "unasked" is created
        | metadata.labels["agents.x-k8s.io/adoptable"] | true |
      And the controller has had time to act
      And sandbox "unasked" is created
      Then sandbox "unasked" becomes ready
      And sandbox "unasked" owns 0 services

    @id:as-orphans-return
    Scenario: A sandbox is deleted without its children, and made again
      Given sandbox "a" is ready
        | service | true |
        | volume  | data |
      # Or a cache that still shows the sandbox could make it take them back.
      When the controller stops
      And sandbox "a" is deleted
        | propagation | Orphan |
      Then sandbox "a" goes away
      When the controller starts
      And sandbox "a" is created
        | service | true |
        | volume  | data |
      Then sandbox "a" becomes ready on that pod
      And sandbox "a" has a headless service for its pod alone
      And sandbox "a" owns 1 volume

    @id:as-stale-takeover @feature:resilience
    Scenario: The offered pod has found another owner, which the controller has not seen
      Given sandbox "first" is ready
      And pod "a" is created
        | metadata.labels["agents.x-k8s.io/adoptable"] | true |
      And the cluster has 2 ready pods
      When the controller's watch of pods is held back
      And pod "a" belongs to someone else
      And sandbox "a" is created
      And the controller has had time to act
      And the faults stop
      Then sandbox "a" has the fields
        | status.conditions[type=Ready].status | "False" |
      And sandbox "a" owns 0 pods

  Rule: A sandbox with two pods says so, and carries on with whichever is left

    @id:as-two-pods
    Scenario: A copy of the pod appears, and the original is then deleted
      Given sandbox "a" is ready
      And we note the pod of sandbox "a"
      When pod "copy" is created
        | metadata.labels          | (same as metadata.labels of that pod)          |
        | metadata.ownerReferences | (same as metadata.ownerReferences of that pod) |
      Then sandbox "a" reports
        | Ready  | False        |
        | reason | MultiplePods |
      And sandbox "a" has 2 pods
      When pod "a" is deleted
      Then sandbox "a" becomes ready on pod "copy"
      When sandbox "a" is changed
        | shutdown | 60 seconds ago |
      Then the cluster has 0 pods
