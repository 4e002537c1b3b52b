Lookups.noting_misses:
  It changes only the words of a message:
  - 'for kind, key in sorted(missed, key=None):'
  - 'for kind, key in sorted(missed, ):'
  - self._asked.setdefault((kind, key), Ref(self._adapter.noun(kind), None, key[1]))
