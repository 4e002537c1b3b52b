Past.delay:
  Two readings of a clock are never exactly equal:
  - 'is_early = change.at <= due - 0.1  # the two clocks drift a little'
