@api:* @feature:resilience
Feature: Lost replies
  The connection drops after the API server has applied a write.

  Rule: A write whose reply is lost may have been applied

    @id:lost-reply-spare
    Scenario: A pool creates no second <spare> when a create's reply is lost and the watch lags
      Given a pool with 0 spares
      When the controller's watch of <spares> is held back
      And the next write to create a <spare> is applied but unanswered
      And the pool is changed
        | spares | 1 |
      Then the pool never owns more than 1 <spare>
      When the faults stop
      Then the pool has 1 spare <spare>

    @id:lost-reply-grant
    Scenario: A <holder> is served, and no pod is wasted, when the reply to its grant is lost
      Given a pool with 2 spares
      When the next write to <grant> is applied but unanswered
      And <holder> "a" is created
      Then every <holder> is served, at least 1 from the pool
      And the cluster has 3 pods
