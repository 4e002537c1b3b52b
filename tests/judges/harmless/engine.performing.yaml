perform:
  It changes only the words of a message:
  - why = None
  - why = "XXit called neither eventually nor never, and has no assertXX"
refuse_dropped:
  It changes only the words of a message:
  - raise SuiteError("XXan Eventually or a Never was made, but no step returned it, so nothing judged itXX")
_perform_users_then:
  It only follows a step that is known to be a check:
  - is_plainly_a_check = None
  - is_plainly_a_check = reach.can_raise and reach.names & (_NEVER | _EVENTUALLY)
  - is_plainly_a_check = reach.can_raise or reach.names & (_NEVER & _EVENTUALLY)
  - 'with world.lookups.noting_misses(), contextlib.nullcontext() if (is_plainly_a_check) and False else reach.following():'
  The first playing has given the same doubt:
  - step, world, fixtures, Reading(None, from_start=True, is_second=True)
  - step, world, fixtures, Reading(from_start=True, is_second=True)
  - step, world, fixtures, Reading(False, from_start=True, is_second=True)
  It changes only the words of a message:
  - raise CutShort(None)
  - raise CutShort('XXthe step\'s asserts and its "never" mean different pods; make it two stepsXX')
