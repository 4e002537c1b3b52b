@api:toy
Feature: Images

  Rule: A rack's spares run its image

    @id:toy-new-image
    Scenario: A rack whose image is changed gets spares that run the new one
      Given a pool with 2 spares
      When the pool is given another image
      Then the spares of the pool run its image
