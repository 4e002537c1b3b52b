_Look.__init__:
  The value is set anew before it is read, or is as falsy as the other:
  - self.missing = None
  It changes only the words of a message:
  - self.missing = "XXXX"
_Look.at:
  The value is set anew before it is read, or is as falsy as the other:
  - self.missing = next((missing for selected, missing in found if not selected), None)
Expectations.take:
  It changes only the words of a message:
  - 'raise SuiteError("XXa check in a fixture''s teardown comes too late: the history is closedXX")'
Expectations._past:
  Two readings of a clock are never exactly equal:
  - '[call for call in self._rig.gateway.calls if span.began <= call.at < span.ended],'
Expectations._watch:
  As a moment, 1 is as long past as 0:
  - 'ends.append(lambda: until(self._rig.state, *look.selected) if look.selected is not None else 1)'
  - return max((each() for each in ends), default=1)
  It changes only the words of a message:
  - raise CutShort("XXthe controller was restarted too often to be watchedXX")
  - self.doubts.append("XXthe controller was not running, so it could not have done otherwiseXX")
Expectations._lasting_violation:
  Two readings of a clock are never exactly equal:
  - 'elif time.monotonic() - held_at >= 2 * self._limits.quiet:'
  It changes only the words of a message:
  - raise CutShort("XXthe cluster's watches were too far out of step to judge thisXX")
  As a moment, 1 is as long past as 0:
  - return 1
Expectations._judge:
  It changes only the words of a message:
  - yield "XXthe machine was busy, so the controller may have been too slow to do moreXX"
Expectations._judge_delays:
  It changes only the words of a message:
  - 'yield "XXthere is nothing to judge: what was to be timed never came aboutXX"'
Expectations.conclude:
  It changes only the words of a message:
  - self.doubts.append("XXthe controller was not running, so the last Then steps say nothing about itXX")
  - 'self.doubts.append("XXthere is nothing to judge: the scenario had made no objectXX")'
Expectations.__init__:
  None, False and an empty text are alike where it is read:
  - self._scene_was_empty = None
