Judgement._breach_failure:
  It changes only the drawing in the report:
  - timeline=evidence.timeline(None, breach.observed),
Judgement._step_failure:
  None, False and an empty text are alike where it is read:
  - culprit = ""
  It changes only the drawing in the report:
  - timeline=evidence.timeline(None, f"{step.text} {stopped}"),
