@api:kruise-agents
Feature: Long names
  The names of sets and claims go into label values, which hold 63 characters. A name may have 253.

  Rule: A name that fits into a label works, and is the label

    @id:ka-name-63
    Scenario: A set and a claim with names of 63 characters are served, and are named in the labels
      Given "p" stands for a name of 63 characters
      And "a" stands for a name of 63 characters
      And pool "p" with 1 spare
      When claim "a" is created
        | pool | p |
      Then claim "a" holds 1 sandbox
        | metadata.labels["agents.kruise.io/sandbox-pool"] | (same as metadata.name of pool "p")  |
        | metadata.labels["agents.kruise.io/claim-name"]   | (same as metadata.name of claim "a") |

  Rule: A longer name works too

    @id:ka-long-set @feature:long-names
    Scenario Outline: A set with a name of <length> characters fills, and serves a claim
      Given "p" stands for a name of <length> characters
      When pool "p" is created
        | spares | 1 |
      Then pool "p" has 1 spare sandbox
      When claim "a" is created
        | pool                 | p     |
        | spec.createOnNoStock | false |
      Then claim "a" becomes ready

      Examples:
        | length |
        | 64     |
        | 253    |

    @id:ka-long-claim @feature:long-names
    Scenario Outline: A claim with a name of 64 characters starts <start>
      Given "a" stands for a name of 64 characters
      And a pool with <spares> spares
      When claim "a" is created
      Then every claim is served, at least <spares> from the pool

      Examples:
        | start | spares |
        | warm  | 1      |
        | cold  | 0      |

    @id:ka-long-sandbox @feature:long-names
    Scenario: A sandbox with a name of 253 characters becomes ready
      Given "a" stands for a name of 253 characters
      When sandbox "a" is created
      Then sandbox "a" becomes ready
