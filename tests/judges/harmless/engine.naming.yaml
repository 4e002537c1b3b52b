Naming.__init__:
  The value is set anew before it is read, or is as falsy as the other:
  - 'self.those_pods: list[Obj] = None'
Naming.named:
  A slice from None is one from 0:
  - return found[ORDINALS.get(pods.which, None) :][:1]
  - return found[ORDINALS.get(pods.which, ) :][:1]
