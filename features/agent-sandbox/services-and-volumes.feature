@api:agent-sandbox
Feature: Services and volumes
  A sandbox may ask for a headless Service, and for volumes that outlive its pod.

  Rule: A sandbox has a service while it asks for one

    @id:as-service
    Scenario: A sandbox that asks for a service gets a headless one, with its pod's ports
      When sandbox "a" is created
        | service | true         |
        | ports   | 8080, 53/UDP |
      Then sandbox "a" has a headless service for its pod alone
      And the service of sandbox "a" has the ports "53/UDP, 8080/TCP"

    @id:as-service-opt-in
    Scenario: A sandbox that asks for no service gets none
      When sandbox "a" is created
      Then sandbox "a" becomes ready
      And the cluster has 0 services

    @id:as-service-turned-off
    Scenario: A sandbox whose service is turned off loses it, and is still ready
      Given sandbox "a" is ready
        | service | true |
      And the cluster has 1 service
      When sandbox "a" is changed
        | service | false |
      Then the cluster has 0 services
      And sandbox "a" becomes ready

    @id:as-service-deleted
    Scenario: A sandbox whose service is deleted gets another
      Given sandbox "a" is ready
        | service | true |
      When service "a" is deleted
      Then sandbox "a" has a headless service for its pod alone

  Rule: A service leads to no other sandbox's pod

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/894
    @id:as-service-reserved-labels
    Scenario: A sandbox's service does not select the pod of another that copies its pod's labels
      Given sandbox "a" is ready
        | service | true |
      When sandbox "b" is created
        | spec.podTemplate.metadata.labels | (same as metadata.labels of the pod of sandbox "a") |
      Then sandbox "b" becomes ready
      And sandbox "a" has a headless service for its pod alone

    # Both names have the 32-bit FNV-1a hash 1b7836d8.
    @id:as-service-hash-collision @feature:resilience
    Scenario: A sandbox's service does not select the pod of another whose name has the same hash
      Given sandbox "sb-b08190eb" is ready
        | service | true |
      When sandbox "sb-1c5474ed" is created
      Then sandbox "sb-1c5474ed" becomes ready
      And sandbox "sb-b08190eb" has a headless service for its pod alone

  Rule: A sandbox's volume outlives its pod

    @id:as-volume
    Scenario: A sandbox whose pod is deleted gives the next pod its own volume
      Given sandbox "a" is ready
        | volume | data |
      When the pod of sandbox "a" is deleted
      Then sandbox "a" becomes ready without that pod
      And the pod of sandbox "a" uses its own volume "data"
