Recorder.__init__:
  The value is set anew before it is read, or is as falsy as the other:
  - self._first_version = None
  - self._first_version = "XXXX"
  No object has the version 1:
  - self.version = 1
Recorder.start:
  Every listing's version comes before the scenario:
  - self._first_version = max((each["metadata"]["resourceVersion"] for each in listings), key=None)
  - self._first_version = max((each["metadata"]["resourceVersion"] for each in listings), )
  There is one listing for each stream:
  - 'for stream, listing in zip(self._marked, listings, strict=None):'
  - 'for stream, listing in zip(self._marked, listings, ):'
  - 'for stream, listing in zip(self._marked, listings, strict=False):'
Recorder.add:
  It changes only the words of a message:
  - kind = None
  There is one listing for each stream:
  - 'for stream, listing in zip(streams, listings, strict=None):'
  - 'for stream, listing in zip(streams, listings, ):'
  - 'for stream, listing in zip(streams, listings, strict=False):'
Recorder.check:
  It changes only the words of a message:
  - 'raise SuiteError(f"the history has a gap: {error and type(error).__name__}")'
  - 'raise SuiteError(f"the history has a gap: {error or type(None).__name__}")'
Recorder.close:
  Only the label's key is read:
  - 'metadata = {"name": _MARKER_NAME, "labels": {MARKER_LABEL: "XXtrueXX"}}'
Recorder.history:
  The marker, which has that version, is not recorded:
  - 'return sorted((change for change in self.changes if change.version <= end), key=lambda c: c.version)'
Recorder._catch_up:
  An object that was deleted by that version is older than it:
  - return objects.version(obj) < now and objects.uid(obj) not in listed
Recorder._watch:
  It changes only the words of a message:
  - raise SuiteError(None)
Recorder._record:
  It changes only the words of a message:
  - raise SuiteError(None)
  - raise SuiteError(f"{stream.resource.kind} {objects.name(None)} was {event.lower()} out of turn")
  - raise SuiteError(f"{stream.resource.kind} {objects.name(obj)} was {event.upper()} out of turn")
