Past.delay:
  Two readings of a clock are never exactly equal:
  - 'is_early = made <= due - 0.1  # the two clocks drift a little'
