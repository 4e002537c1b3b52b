Naming.__init__:
  The value is set anew before it is read, or is as falsy as the other:
  - 'self.those_pods: list[Obj] = None'
Naming.named:
  A slice from None is one from 0:
  - return found[ORDINALS.get(pods.which, None) :][:1]
  - return found[ORDINALS.get(pods.which, ) :][:1]
last_seen:
  It only saves a search that finds the same version:
  - return state.get(None, key) or next((obj for obj in versions if key_of(obj) == key), None)
  - return state.get(ref.resource, None) or next((obj for obj in versions if key_of(obj) == key), None)
