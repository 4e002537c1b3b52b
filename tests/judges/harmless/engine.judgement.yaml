Judgement._breach_failure:
  It changes only the drawing in the report:
  - timeline=evidence.timeline(None, breach.observed),
Judgement._step_failure:
  None, False and an empty text are alike where it is read:
  - culprit = ""
  It changes only the drawing in the report:
  - timeline=evidence.timeline(None, f"{step.text} {stopped}"),
Judgement._fail:
  Only words in quotes are looked for, and what stands between two steps is not in quotes:
  - 'if names := self._evidence.aliases("XX XX".join(step.text for step in self._scenario.steps)):'
