@api:agent-sandbox
Feature: Objects that are someone else's
  A name that is already taken gives the controller no right to the object.

  Rule: An object of the same name is not taken over, changed or deleted

    @id:as-foreign-pod
    Scenario Outline: A sandbox leaves alone a pod of its name that belongs to <owner>
      Given pod "a" <comes about>
      When sandbox "a" is created
      Then that pod is left alone

      Examples:
        | owner        | comes about             |
        | someone else | belongs to someone else |
        | nobody       | is created              |

    @id:as-foreign-service
    Scenario: A sandbox that wants no service leaves alone a stranger's service of its name
      Given service "a" belongs to someone else
      When sandbox "a" is created
        | service | false |
      Then sandbox "a" has 1 pod
      And service "a" is left alone

    @id:as-foreign-sandbox
    Scenario: A claim leaves alone a stranger's sandbox of its name
      Given a pool with 0 ready members
      And sandbox "a" belongs to someone else
      And sandbox "a" becomes ready
      When claim "a" is created
      Then sandbox "a" is left alone

  Rule: An ownerless pod that is offered is taken over

    @id:as-adoptable-pod
    Scenario: A sandbox takes over an ownerless pod of its name that is labelled adoptable
      Given pod "a" is created
        | metadata.labels["agents.x-k8s.io/adoptable"] | true |
      When sandbox "a" is created
      Then sandbox "a" becomes ready on that pod
