@api:agent-sandbox
Feature: Children that exist already
  An object may have the name that a child would get. It is taken over only if it has no owner and is offered.

  Rule: A network policy that is not the template's is neither rewritten nor deleted

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/828
    @id:as-foreign-policy
    Scenario: A network policy that has the name of a template's, but is not its own, is left alone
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
    Scenario: A sandbox is not ready while a service that it may not take over has its name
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
    Scenario: A sandbox is not ready while a volume that it may not take over has its volume's name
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
    Scenario: A sandbox starts no pod on a stranger's volume
      Given volume "data-a" belongs to someone else
      When sandbox "a" is created
        | volume | data |
      Then sandbox "a" has the fields
        | status.conditions[type=Ready].status | "False" |
      And the cluster has 0 pods

  Rule: A sandbox that stops ends nothing of others, and reports nothing of theirs

    @id:as-foreign-expiry
    Scenario: An expired sandbox deletes no pod or service that merely has its name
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
    Scenario: A suspended sandbox neither deletes nor reports a pod that merely has its name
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
    Scenario: A suspension spares a pod that has gone to someone else while the watch lags
      Given sandbox "a" is ready
      When the controller's watch of pods is held back
      And pod "a" belongs to someone else
      And sandbox "a" is changed
        | mode | Suspended |
      And the controller has outlasted its timers
      And the faults stop
      Then the cluster has 1 ready pod

    @id:as-foreign-pod-named
    Scenario: A sandbox whose annotation names another sandbox's pod neither takes nor ends that pod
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
    Scenario: An expired claim spares its sandbox once that has gone to someone else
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
    Scenario: An expired claim spares a sandbox that has gone to someone else while the watch lags
      Given a pool with 0 ready members
      And claim "a" is ready
      And "s" stands for the sandbox of claim "a"
      When the controller's watch of sandboxes is held back
      And sandbox "s" belongs to someone else
      And claim "a" is changed
        | shutdown | 60 seconds ago |
      And the controller has outlasted its timers
      And the faults stop
      Then the cluster has 1 sandbox

  Rule: A sandbox takes over the ownerless children that it needs and that are offered to it

    @id:as-adoptable-children
    Scenario: A sandbox takes over an adoptable service and volume, but no service it did not ask for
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

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/944
    @id:as-orphans-return
    Scenario: A sandbox that is deleted without its children and made again takes them back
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
    Scenario: A sandbox does not take an adoptable pod that has found an owner while the watch lags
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

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/1337
    @id:as-two-pods
    Scenario: A sandbox with two pods reports MultiplePods, and carries on with the one that is left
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
