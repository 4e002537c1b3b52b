perform:
  None, False and an empty text are alike where it is read:
  - world.in_then = world.selects_from_start = None
