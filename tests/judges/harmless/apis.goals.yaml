specs_behind:
  No two changes have the same version:
    - versions = [each.obj for each in state.life(owner) if each.version <= born]
