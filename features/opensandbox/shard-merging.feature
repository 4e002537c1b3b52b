@api:opensandbox
Feature: How a shard patch is merged
  A shard patch is a Kubernetes strategic merge patch of a pod. The scenarios patch a container of their own.

  Rule: A patch merges the lists of a pod item by item

    @id:shard-merges-container-lists
    Scenario: A shard patch merges a container's lists item by item
      When direct sandbox "a" asks for 1 pod
        | spec.template.spec.volumes[name=files].emptyDir                        | {medium: Memory}                                    |
        | spec.template.spec.volumes[name=disk].persistentVolumeClaim.claimName  | disk                                                |
        | spec.template.spec.volumes[name=spare].persistentVolumeClaim.claimName | spare                                               |
        | spec.template.spec.containers[name=helper].image                       | helper:1                                            |
        | spec.template.spec.containers[name=helper].args                        | [old, older]                                        |
        | spec.template.spec.containers[name=helper].env                         | [{name: KEPT, value: old}, {name: SET, value: old}] |
        | spec.template.spec.containers[name=helper].ports                       | [{containerPort: 7001, protocol: UDP}]              |
        | spec.template.spec.containers[name=helper].volumeMounts                | [{name: files, mountPath: /old}]                    |
        | spec.template.spec.containers[name=helper].volumeDevices               | [{name: disk, devicePath: /dev/old}]                |
        | spec.shardPatches                                                      | [{spec: {containers: [{name: helper, args: [new], env: [{name: SET, value: new}, {name: ADDED, value: new}], ports: [{containerPort: 7001, name: named}], volumeMounts: [{mountPath: /old, readOnly: true}], volumeDevices: [{name: spare, devicePath: /dev/new}]}]}}] |
      Then the pod of sandbox "a" has the fields
        | spec.containers[name=helper].image                                | helper:1                                            |
        | spec.containers[name=helper].args                                 | [new]                                               |
        | spec.containers[name=helper].env[name=KEPT].value                 | old                                                 |
        | spec.containers[name=helper].env[name=SET].value                  | new                                                 |
        | spec.containers[name=helper].env[name=ADDED].value                | new                                                 |
        | spec.containers[name=helper].ports                                | [{containerPort: 7001, protocol: UDP, name: named}] |
        | spec.containers[name=helper].volumeMounts[name=files]             | {mountPath: /old, readOnly: true}                   |
        | spec.containers[name=helper].volumeDevices[name=disk].devicePath  | /dev/old                                            |
        | spec.containers[name=helper].volumeDevices[name=spare].devicePath | /dev/new                                            |

    @id:shard-merges-pod-lists
    Scenario: A shard patch merges a pod's lists item by item
      When direct sandbox "a" asks for 1 pod
        | spec.template.metadata.finalizers                 | [example.com/old, example.com/both]                                  |
        | spec.template.spec.volumes[name=old].emptyDir     | {medium: Memory}                                                     |
        | spec.template.spec.initContainers[name=old].image | old:1                                                                |
        | spec.template.spec.imagePullSecrets               | [{name: old}]                                                        |
        | spec.template.spec.hostAliases                    | [{ip: 192.0.2.1, hostnames: [old]}]                                  |
        | spec.template.spec.schedulingGates                | [{name: old}]                                                        |
        | spec.template.spec.topologySpreadConstraints      | [{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}] |
        | spec.shardPatches                                 | [{metadata: {finalizers: [example.com/both]}, spec: {volumes: [{name: new, emptyDir: {}}], initContainers: [{name: new, image: "new:1"}], imagePullSecrets: [{name: new}], hostAliases: [{ip: 192.0.2.2, hostnames: [new]}], schedulingGates: [{name: new}], topologySpreadConstraints: [{topologyKey: zone, maxSkew: 2}]}}] |
      Then the pod of sandbox "a" has the fields
        | metadata.finalizers             | (one of [example.com/old, example.com/both], [example.com/both, example.com/old]) |
        | spec.volumes[name=old]          | (present)                                                                         |
        | spec.volumes[name=new]          | (present)                                                                         |
        | spec.initContainers[name=old]   | (present)                                                                         |
        | spec.initContainers[name=new]   | (present)                                                                         |
        | spec.imagePullSecrets[name=old] | (present)                                                                         |
        | spec.imagePullSecrets[name=new] | (present)                                                                         |
        | spec.hostAliases[1]             | (present)                                                                         |
        | spec.schedulingGates[name=old]  | (present)                                                                         |
        | spec.schedulingGates[name=new]  | (present)                                                                         |
        | spec.topologySpreadConstraints  | [{topologyKey: zone, maxSkew: 2, whenUnsatisfiable: ScheduleAnyway}]              |

  Rule: A patch's directives are followed

    @id:shard-directives-on-lists
    Scenario: A shard patch's directives delete from, replace and order a pod's lists
      When direct sandbox "a" asks for 1 pod
        | spec.template.metadata.finalizers                | [example.com/kept, example.com/dropped] |
        | spec.template.spec.imagePullSecrets              | [{name: first}, {name: second}]         |
        | spec.template.spec.hostAliases                   | [{ip: 192.0.2.1, hostnames: [old]}]     |
        | spec.template.spec.containers[name=helper].image | helper:1                                |
        | spec.template.spec.containers[name=helper].env   | [{name: KEPT}, {name: DROPPED}]         |
        | spec.shardPatches                                | [{metadata: {$deleteFromPrimitiveList/finalizers: [example.com/dropped]}, spec: {$setElementOrder/imagePullSecrets: [{name: second}, {name: first}], hostAliases: [{$patch: replace}, {ip: 192.0.2.2, hostnames: [new]}], containers: [{name: helper, env: [{name: DROPPED, $patch: delete}]}]}}] |
      Then the pod of sandbox "a" has the fields
        | metadata.finalizers              | [example.com/kept]              |
        | spec.imagePullSecrets            | [{name: second}, {name: first}] |
        | spec.hostAliases                 | [{ip: 192.0.2.2}]               |
        | spec.containers[name=helper].env | [{name: KEPT}]                  |

    @id:shard-directives-on-maps @feature:resilience
    Scenario: A shard patch's directives replace, empty and prune a pod's maps
      When direct sandbox "a" asks for 1 pod
        | spec.template.spec.dnsConfig                    | {searches: [old.example.com]} |
        | spec.template.spec.securityContext.runAsUser    | 7                             |
        | spec.template.spec.volumes[name=files].emptyDir | {medium: Memory}              |
        | spec.shardPatches                               | [{spec: {dnsConfig: {$patch: replace, nameservers: [192.0.2.1]}, securityContext: {$patch: delete}, volumes: [{name: files, $retainKeys: [name, configMap], configMap: {name: files}}]}}] |
      Then the pod of sandbox "a" has the fields
        | spec.dnsConfig.nameservers              | [192.0.2.1] |
        | spec.dnsConfig.searches                 | (absent)    |
        | spec.securityContext.runAsUser          | (absent)    |
        | spec.volumes[name=files].configMap.name | files       |
        | spec.volumes[name=files].emptyDir       | (absent)    |

  Rule: A patch that cannot be applied gives no pod until it is mended

    @id:shard-patch-mended
    Scenario: A direct sandbox whose shard patch cannot be applied gets no pod until it is mended
      When direct sandbox "a" asks for 1 pod
        | spec.shardPatches | [{spec: {containers: [{image: "helper:1"}]}}] |
      Then sandbox "a" never has any pods
      When sandbox "a" is changed
        | spec.shardPatches | [{spec: {containers: [{name: helper, image: "helper:1"}]}}] |
      Then the pod of sandbox "a" has the fields
        | spec.containers[name=helper].image | helper:1 |
