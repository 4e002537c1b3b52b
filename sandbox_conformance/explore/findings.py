"""A finding: a failure that `explore` found, with the plan that shows it."""

import hashlib
from dataclasses import dataclass
from typing import Any

from ..engine.results import Finished
from .plans import Plan
from .rates import Rate


@dataclass(eq=False)
class Finding:
    symptom: str
    plan: Plan
    rate: Rate
    """How often `plan`, as it is now, fails."""
    seconds: float
    """The time from the start of the exploration to the first failure."""
    shrunk: bool = False
    duplicates: int = 0

    @property
    def id(self) -> str:
        """The finding's scenario id. The same plan and symptom get the same id in every run."""
        scenario = self.plan.scenario()
        digest = hashlib.sha256(repr((scenario.api, scenario.features, scenario.steps)).encode())
        return f"explore-{self.symptom}-{digest.hexdigest()[:8]}"

    @property
    def confirmed(self) -> bool:
        return self.rate.recurs

    @property
    def is_race(self) -> bool:
        return self.confirmed and self.rate.is_intermittent

    @property
    def frequency(self) -> str:
        return f"{'intermittent: ' * self.is_race}{self.rate}"

    @property
    def finished(self) -> Finished:
        """The play whose evidence is kept."""
        return next(each.finished for each in self.rate.failures if each.symptom == self.symptom)

    @property
    def file(self) -> str:
        return f"{'findings' if self.confirmed else 'unconfirmed'}/{self.id}.feature"

    @property
    def evidence(self) -> dict[str, str]:
        """The text of each evidence file, by its path in the output folder."""
        return {f"evidence/{self.id}/{name}": text for name, text in self.finished.evidence.items()}

    def explains(self, other: "Finding") -> bool:
        """Whether `other` is a duplicate of this finding.

        A race, however small its plan, never replaces a plan that always fails.
        """
        if not self.is_like(other) or (self.is_race and other.confirmed and not other.is_race):
            return False
        if self.confirmed:
            return other.plan.contains(self.plan)
        return other.plan == self.plan and not other.confirmed

    def is_like(self, other: "Finding") -> bool:
        return (other.plan.api, other.symptom) == (self.plan.api, self.symptom)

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
            "failures": len(self.rate.failures),
            "plays": self.rate.plays,
            "intermittent": self.is_race,
            "evidence": list(self.evidence),
        }
