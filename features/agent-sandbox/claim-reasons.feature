@api:agent-sandbox @feature:claim-reasons
Feature: Why a claim gets no sandbox
  Upstream's Python client stops waiting when it reads one of these reasons. Its API types define none of
  them, so they are no part of core.

  Rule: A claim says what it lacks

    @id:as-reason-missing
    Scenario Outline: A claim whose <missing> does not exist gives the reason <reason>
      Given a <present> is created
      When claim "a" is created
      Then claim "a" reports
        | Ready  | False    |
        | reason | <reason> |

      Examples:
        | missing  | present  | reason           |
        | pool     | template | WarmPoolNotFound |
        | template | pool     | TemplateNotFound |

  Rule: A claim says which of its settings is not allowed

    @id:as-reason-refused
    Scenario Outline: A claim that sets <setting> against the rules gives the reason <reason>
      Given a pool with 1 ready member
      When claim "a" is created
        | <setting> | <value> |
      Then claim "a" reports
        | Ready  | False    |
        | reason | <reason> |

      Examples:
        | setting     | value                  | reason                    |
        | labels      | app=sandbox-router     | InvalidMetadata           |
        | annotations | kubernetes.io/note=yes | InvalidMetadata           |
        | env         | B=2                    | EnvVarsInjectionRejected  |
        | volume      | data                   | VolumeClaimTemplatesError |

    # https://github.com/kubernetes-sigs/agent-sandbox/pull/991
    @id:as-reason-env-source
    Scenario: A claim whose variable could hide one from a Secret gives EnvVarsInjectionRejected
      Given a template is created
        | env policy                                  | Allowed                       |
        | spec.podTemplate.spec.containers[0].envFrom | [{secretRef: {name: secret}}] |
      And a pool with 0 ready members
      When claim "a" is created
        | env | PROXY=none |
      Then claim "a" reports
        | Ready  | False                    |
        | reason | EnvVarsInjectionRejected |
