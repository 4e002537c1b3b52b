find_doubts:
  It only saves a replay that would find nothing:
    - for breach in (find_breaches(history, invariants, among=suspects) if (suspects) or True else [])
