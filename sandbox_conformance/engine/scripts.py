"""Reads the steps of one scenario, in turn."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from .scenario import Step, StepKind
from .vocabulary import StepError, Vocabulary, check_names

_KINDS: dict[str, StepKind] = {"Context": "given", "Action": "when", "Outcome": "then"}


class Script:
    def __init__(self, file: Path, vocabulary: Vocabulary | None, problem: Callable[[int, str], None]):
        self._file = file
        self._vocabulary = vocabulary
        self._problem = problem
        self._names: set[str] = set()
        self.namespaces: tuple[str, ...] = ()

    def read(self, pickled: Any, node: Any) -> Step:
        argument = pickled.get("argument", {})
        rows = argument.get("dataTable", {}).get("rows", [])
        step = Step(
            keyword=node["keyword"].strip(),
            kind=_KINDS.get(pickled["type"], "given"),
            text=" ".join(pickled["text"].split()),
            line=node["location"]["line"],
            table=tuple(tuple(cell["value"] for cell in row["cells"]) for row in rows),
        )
        try:
            if pickled["type"] not in _KINDS:
                raise StepError("begin this step with Given, When or Then")
            if "docString" in argument:
                raise StepError("steps take no doc string; use a table")
            if self._vocabulary:
                check_names(self._vocabulary.bind(step), self._names)
        except StepError as error:
            self._problem(step.line, str(error))
        return step
