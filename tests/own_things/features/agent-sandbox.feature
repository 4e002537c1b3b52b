@api:agent-sandbox
Feature: Manifests and fields in agent-sandbox

  @id:any-field
  Scenario: Fields that no table key names
    When sandbox "a" is created
      | spec.podTemplate.spec.subdomain                            | boxes |
      | spec.podTemplate.spec.containers[0].env[name=VERSION].value | 1.10  |
      | spec.service                                               | true  |
    Then the pod of sandbox "a" has the fields
      | spec.subdomain         | boxes                              |
      | spec.containers[0].env | [{name: VERSION, value: "1.10"}]   |
    And the service of sandbox "a" has the fields
      | spec.clusterIP | None |
    And sandbox "a" has the fields
      | status.conditions[type=Ready].status | "True"                                          |
      | status.podIPs[0]                     | (same as status.podIP of the pod of sandbox "a") |

  @id:left-by-an-older-controller
  Scenario: An export, whose owner comes last and has another UID here
    When the manifest is applied
      """
      apiVersion: v1
      kind: Pod
      metadata:
        name: old
        ownerReferences:
          - {apiVersion: agents.x-k8s.io/v1beta1, kind: Sandbox, name: old, uid: "1234", controller: true}
      spec:
        containers: [{name: c, image: i}]
      ---
      apiVersion: agents.x-k8s.io/v1beta1
      kind: Sandbox
      metadata: {name: old}
      spec:
        podTemplate:
          spec:
            containers: [{name: c, image: i}]
      status:
        podIPs: [127.0.0.9]
        conditions: [{type: Ready, status: "False"}]
      """
    Then sandbox "old" becomes ready on pod "old"
    And the cluster never has more than 1 pod, past or present
    And every object reaches its desired state

  @id:fails-absent
  Scenario: A field that is there is not absent
    When sandbox "a" is created
    Then the pod of sandbox "a" has the fields
      | spec.nodeName | (absent) |
