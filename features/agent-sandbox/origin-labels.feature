@api:agent-sandbox @feature:origin-labels
Feature: Labels that tell where a sandbox came from
  Dashboards and billing select by these. No behaviour depends on them.

  Rule: A claimed sandbox says how it started, and from which template

    @id:as-origin-launch
    Scenario: A claimed sandbox says whether it started warm or cold, and from which template
      Given a pool with 1 ready member
      And pool "empty" with 0 ready members
      When claim "warm" is created
      And claim "cold" is created
        | pool | empty |
      Then the sandbox of claim "warm" has the fields
        | metadata.labels["agents.x-k8s.io/launch-type"] | warm |
      And the sandbox of claim "cold" has the fields
        | metadata.labels["agents.x-k8s.io/launch-type"] | cold |
      And every sandbox has the fields
        | metadata.annotations["agents.x-k8s.io/sandbox-template-ref"] | template                                                                               |
        | metadata.labels["agents.x-k8s.io/sandbox-template-ref-hash"] | (same as metadata.labels["agents.x-k8s.io/sandbox-template-ref-hash"] of the template) |

  Rule: A claimed pod names the client that made its claim, if that is a known one

    @id:as-origin-creator
    Scenario: A claimed pod's created-by label follows the claim's, and reads unknown for an odd value
      Given a pool with 1 ready member
      When claim "a" is created
        | metadata.labels["agents.x-k8s.io/created-by"] | go-client |
      Then the pod of claim "a" has the fields
        | metadata.labels["agents.x-k8s.io/created-by"] | go-client |
      When claim "a" is changed
        | metadata.labels["agents.x-k8s.io/created-by"] | a-script |
      Then the pod of claim "a" has the fields
        | metadata.labels["agents.x-k8s.io/created-by"] | unknown |
      When claim "a" is changed
        | metadata.labels["agents.x-k8s.io/created-by"] | (absent) |
      Then the pod of claim "a" has the fields
        | metadata.labels["agents.x-k8s.io/created-by"] | (absent) |
