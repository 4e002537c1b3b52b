"""A failure that explore came upon, as a feature file and as a record."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..engine.results import Finished
from ..reports.escaping import one_line
from ..reports.folder import OutputFolder
from .plans import Plan


@dataclass(eq=False)
class Finding:
    symptom: str
    plan: Plan
    finished: Finished
    seconds: float
    """From the start of the exploration to the first failure."""
    confirmed: bool = False
    shrunk: bool = False
    duplicates: int = 0
    _saved: str = ""

    @property
    def id(self) -> str:
        """The same plan gets the same id in every run."""
        scenario = self.plan.scenario()
        digest = hashlib.sha256(repr((scenario.api, scenario.features, scenario.steps)).encode())
        return f"explore-{self.symptom}-{digest.hexdigest()[:8]}"

    @property
    def file(self) -> str:
        return f"{'findings' if self.confirmed else 'unconfirmed'}/{self.id}.feature"

    def explains(self, other: "Finding") -> bool:
        if not self.is_like(other):
            return False
        return (
            other.plan.contains(self.plan)
            if self.confirmed
            else other.plan == self.plan and not other.confirmed
        )

    def is_like(self, other: "Finding") -> bool:
        return (other.plan.api, other.symptom) == (self.plan.api, self.symptom)

    def save(self, folder: OutputFolder) -> None:
        """In place of what it was saved as before."""
        # If an earlier run found it too, the user may have edited it.
        is_new = not (folder.path / self.file).exists()
        if is_new:
            folder.keep(self.file, "".join(line + "\n" for line in self._gherkin()))
        if self._saved != self.file:
            self.discard(folder)
            self._saved = self.file if is_new else ""

    def discard(self, folder: OutputFolder) -> None:
        if self._saved:
            (folder.path / self._saved).unlink(missing_ok=True)
            self._saved = ""

    def to_json(self) -> dict[str, Any]:
        failure, plan = self.finished.result["failure"], self.plan
        return {
            "id": self.id,
            "api": plan.api,
            "features": plan.features,
            "symptom": self.symptom,
            "file": self.file,
            "origin": plan.origin,
            "seconds": round(self.seconds, 1),
            "shrunk": self.shrunk,
            "duplicates": self.duplicates,
            "moves": [move.text for move in plan.moves],
            "observed": failure["observed"],
            "write": failure.get("write", ""),
        }

    def _gherkin(self) -> Iterator[str]:
        failure, plan = self.finished.result["failure"], self.plan
        yield " ".join([f"@api:{plan.api}", *(f"@feature:{name}" for name in plan.features)])
        yield "Feature: Found by explore"
        yield ""
        yield f"  Rule: {failure['promise']}"
        yield ""
        yield f"    # Observed: {one_line(failure['observed'])}"
        yield f"    @id:{self.id}"
        yield f"    Scenario: A plan that breaks {self.symptom}"
        for _, step in plan.steps():
            yield f"      {step}"
            widths = [max(map(len, column)) for column in zip(*step.table, strict=True)]
            for row in step.table:
                yield f"        | {' | '.join(map(str.ljust, row, widths))} |"
