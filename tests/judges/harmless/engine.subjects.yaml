Subjects.bind:
  It changes only the words of a message:
  - return _fixed(self._rig.state.all(part.resource), None)
  - return _fixed(part, None)
  - return _fixed(part, "XXthe scenario made no such objectXX")
  - return _fixed(self.fired_fault(), None)
Subjects.select:
  It changes only the words of a message:
  - raise SuiteError('XX"that pod" must follow a step that names a podXX')
  None, False and an empty text are alike where it is read:
  - self.refuse_if_unmade(naming.owner(pods), may_be_owed=None)
Subjects.states_so_far:
  A replay reads none of these fields:
  - past = Past(history, self._pacing.span.first_version, None, 0, 0, 0, self._rig.blank_state)
  - past = Past(history, self._pacing.span.first_version, (), None, 0, 0, self._rig.blank_state)
  - past = Past(history, self._pacing.span.first_version, (), 0, None, 0, self._rig.blank_state)
  - past = Past(history, self._pacing.span.first_version, (), 0, 0, None, self._rig.blank_state)
  - past = Past(history, self._pacing.span.first_version, (), 1, 0, 0, self._rig.blank_state)
  - past = Past(history, self._pacing.span.first_version, (), 0, 1, 0, self._rig.blank_state)
  - past = Past(history, self._pacing.span.first_version, (), 0, 0, 1, self._rig.blank_state)
Subjects.last_fault:
  It changes only the words of a message:
  - raise SuiteError(None)
  - raise SuiteError("XXthis step must follow one that injects a faultXX")
Subjects._miss:
  It changes only the words of a message:
  - 'return f"the {''XXidle XX'' * pods.idle}pods of {self._naming.owner(pods)} are: {found}"'
Subjects._affected_pods:
  It changes only the words of a message:
  - raise Unmet(None)
  - raise Unmet("XXthe controller has made no such write to a podXX")
_PodsFromStart.__init__:
  The value is set anew before it is read, or is as falsy as the other:
  - self._grows = None
_fixed:
  The value is set anew before it is read, or is as falsy as the other:
  - 'return Bound(lambda: lambda state: selected, None)'
  It changes only the words of a message:
  - _some(selected, None)
Subjects._object:
  None, False and an empty text are alike where it is read:
  - found = ""
Subjects._pods:
  Pods that were selected are in every later state, so this is never observed:
  - 'return Bound(lambda: lambda state: _as_in(state, selected), None)'
