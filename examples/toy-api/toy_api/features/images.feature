@api:toy
Feature: Images

  Rule: A rack's spares run its image

    @id:toy-new-image
    Scenario: The image is changed
      Given a pool with 2 spares
      When the pool is given another image
      Then the spares of the pool run its image
