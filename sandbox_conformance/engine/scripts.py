"""Reads the steps of one scenario, in turn."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from .scenario import Step, StepKind
from .vocabulary import BoundStep, StepError, Vocabulary, check_names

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
            doc_string=argument.get("docString", {}).get("content"),
            file=self._file,
        )
        try:
            if pickled["type"] not in _KINDS:
                raise StepError("begin this step with Given, When or Then")
            if self._vocabulary:
                self._follow(self._vocabulary.bind(step))
        except StepError as error:
            self._problem(step.line, str(error))
        return step

    def _follow(self, step: BoundStep) -> None:
        check_names(step, self._names)
        if step.manifest:
            self.namespaces = step.manifest.namespaces(self.namespaces)
            if len(self.namespaces) > 2:
                named = ", ".join(self.namespaces)
                raise StepError(
                    f"{step.manifest.source}: a scenario has two namespaces, and its manifests name {named}"
                )
