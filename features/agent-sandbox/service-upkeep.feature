@api:agent-sandbox
Feature: The upkeep of a service
  A sandbox's Service follows the sandbox's spec, whoever else edits it.

  Rule: A service has each port that the pod serves once, under a name of its own

    @id:as-service-ports
    Scenario: A sandbox's service has each port once, though containers share ports and port names
      When sandbox "a" is created
        | service                                     | true                                                                                                                                         |
        | ports                                       | 80                                                                                                                                           |
        | spec.podTemplate.spec.containers[+]         | {name: web, image: web, ports: [{name: http, containerPort: 8080}, {name: p-80-tcp, containerPort: 8081}]}                                   |
        | spec.podTemplate.spec.containers[name=twin] | {image: twin, ports: [{name: http, containerPort: 8082}, {containerPort: 8080}, {containerPort: 80, protocol: UDP}]}                         |
        | spec.podTemplate.spec.initContainers        | [{name: once, image: once, ports: [{containerPort: 1}]}, {name: proxy, image: proxy, restartPolicy: Always, ports: [{containerPort: 9000}]}] |
      Then the service of sandbox "a" has the ports "80/TCP, 80/UDP, 8080/TCP, 8081/TCP, 8082/TCP, 9000/TCP"
      And service "a" has the fields
        | spec.ports[name=http].port       | (one of 8080, 8082) |
        | spec.ports[port=8080].targetPort | (one of 8080, http) |

    @id:as-service-ports-edited
    Scenario: A sandbox's service follows a port that is changed and then removed
      Given sandbox "a" is ready
        | service | true |
        | ports   | 8080 |
      When sandbox "a" is changed
        | ports | 8080/UDP |
      Then the service of sandbox "a" has the ports "8080/UDP"
      When sandbox "a" is changed
        | spec.podTemplate.spec.containers[0].ports | (absent) |
      Then the service of sandbox "a" has the ports "none"

  Rule: A service that someone has edited is put right

    @id:as-service-drift
    Scenario: A sandbox's service is put right after someone edits its selector, label and port
      Given sandbox "a" is ready
        | service | true |
        | ports   | 8080 |
      When the next write to change a service is refused with 500
      And service "a" is changed
        | spec.selector.stray                                  | label |
        | metadata.labels["agents.x-k8s.io/sandbox-name-hash"] | wrong |
      Then sandbox "a" has a headless service for its pod alone
      When service "a" is changed
        | spec.ports[0].targetPort | 22 |
      Then service "a" has the fields
        | spec.ports[0].targetPort                             | 8080        |
        | metadata.labels["agents.x-k8s.io/sandbox-name-hash"] | (not wrong) |

  Rule: Only true makes a service, and only false removes it

    @id:as-service-switched
    Scenario: A sandbox keeps its service when spec.service is removed, and loses it only for false
      Given sandbox "a" is ready
      When sandbox "a" is changed
        | service | true |
      Then sandbox "a" has a headless service for its pod alone
      When sandbox "a" is changed
        | spec.service | (absent) |
      And the controller has outlasted its timers
      Then sandbox "a" has a headless service for its pod alone
      When the next write to delete a service is refused with 500
      And sandbox "a" is changed
        | service | false |
      Then the cluster has 0 services
      And sandbox "a" has the fields
        | status.service     | (absent) |
        | status.serviceFQDN | (absent) |
