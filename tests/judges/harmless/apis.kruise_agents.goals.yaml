_members:
  A set that has its size needs no excuse:
  - is_capped = cap is not None and (is_waiting or cap in (0, "0%")) and len(members) <= size
