@api:agent-sandbox
Feature: What others put on an object
  Other controllers add labels, annotations, finalizers, owners and conditions. A write loses none of them.

  Rule: An edit of a child keeps what others put on it

    @id:as-marks-on-children
    Scenario: A sandbox's edits of its pod and service keep what others have put on them
      Given sandbox "a" is ready
        | service | true     |
        | labels  | team=red |
      When the controller's watch of pods is held back
      And the controller's watch of services is held back
      And the pod of sandbox "a" is changed
        | metadata.labels.mark      | kept             |
        | metadata.annotations.mark | kept             |
        | metadata.finalizers[+]    | example.com/mark |
      And service "a" is changed
        | metadata.labels.mark      | kept             |
        | metadata.annotations.mark | kept             |
        | metadata.finalizers[+]    | example.com/mark |
      And sandbox "a" is changed
        | labels | team=blue |
        | ports  | 8080      |
      And the controller has had time to act
      And the faults stop
      And sandbox "a" is changed
        | labels | team- |
      Then the pod of sandbox "a" has the fields
        | metadata.labels      | {mark: kept, team: (absent)} |
        | metadata.annotations | {mark: kept}                 |
        | metadata.finalizers  | [example.com/mark]           |
      And service "a" has the fields
        | spec.ports           | [{port: 8080}]     |
        | metadata.labels      | {mark: kept}       |
        | metadata.annotations | {mark: kept}       |
        | metadata.finalizers  | [example.com/mark] |

    @id:as-marks-on-policy
    Scenario: A network policy that gets new rules keeps what others have put on it
      Given a template is created
        | metadata.labels.mark | kept |
      And the cluster has 1 network policy
      When the network policy of the template is changed
        | metadata.labels.mark      | kept             |
        | metadata.annotations.mark | kept             |
        | metadata.finalizers[+]    | example.com/mark |
      And the template is changed
        | ingress port | 8080 |
      Then the network policy of the template has the fields
        | spec.ingress[0].ports[0].port | 8080               |
        | metadata.labels               | {mark: kept}       |
        | metadata.annotations          | {mark: kept}       |
        | metadata.finalizers           | [example.com/mark] |
      And the template has the fields
        | metadata.labels.mark | kept |

  Rule: An adoption keeps what others put on the member and on the claim

    @id:as-marks-during-adoption
    Scenario Outline: The write to <write> keeps what others put on the object while it was on its way
      Given a pool with 1 ready member
      And new pods stay pending
      When the next write to <write> is held back
      And claim "a" is created
      And the fault fires
      And <object> is changed
        | metadata.labels.mark      | kept             |
        | metadata.annotations.mark | kept             |
        | metadata.finalizers[+]    | example.com/mark |
      And the faults stop
      Then claim "a" gets sandbox "m1"
      And <object> has the fields
        | metadata.labels.mark      | kept |
        | metadata.annotations.mark | kept |
      When <object> is deleted
      Then <object> has the fields
        | metadata.deletionTimestamp | (present) |

      Examples:
        | write            | object       |
        | reserve a member | claim "a"    |
        | adopt a member   | sandbox "m1" |

    @id:as-marks-second-owner @feature:resilience
    Scenario: An adoption keeps a member's second owner, which does not control it
      Given a pool with 1 ready member
      And service "keeper" is created
      And sandbox "m1" is changed
        | metadata.ownerReferences[name=keeper]     | {apiVersion: v1, kind: Service}            |
        | metadata.ownerReferences[name=keeper].uid | (same as metadata.uid of service "keeper") |
      And the controller has had time to act
      When claim "a" is created
      Then claim "a" gets sandbox "m1"
      And sandbox "m1" has the fields
        | metadata.ownerReferences[name=keeper].kind | Service |

  Rule: A write that rests on an old copy keeps what others have added since

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/1417
    @id:as-marks-on-stale-sandbox @feature:resilience
    Scenario: A sandbox that loses its pod keeps an annotation that the controller has not yet seen
      Given sandbox "a" is ready
      When the controller's watch of sandboxes is held back
      And sandbox "a" is changed
        | metadata.annotations.mark | kept |
      And the pod of sandbox "a" vanishes
      And the controller has had time to act
      And the faults stop
      Then sandbox "a" becomes ready without that pod
      And sandbox "a" has the fields
        | metadata.annotations.mark | kept |

  Rule: A status write keeps the conditions of others

    @id:as-marks-conditions @feature:resilience
    Scenario: A claim and its sandbox keep the conditions of others when they turn unready
      Given a pool with 0 ready members
      And claim "a" is ready
      When claim "a" is changed
        | status.conditions[type=Audited] | {status: "True", reason: Done, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"} |
      And the sandbox of claim "a" is changed
        | status.conditions[type=Audited] | {status: "True", reason: Done, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"} |
      And the controller has had time to act
      And the pod of claim "a" turns unready
      Then claim "a" has the fields
        | status.conditions[type=Ready].status   | "False" |
        | status.conditions[type=Audited].status | "True"  |
      And the sandbox of claim "a" has the fields
        | status.conditions[type=Audited].status | "True" |
