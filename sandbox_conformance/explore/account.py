"""An exploration in words, in explore.json, and as an exit code."""

import json
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, cast

from ..reports import text
from ..reports.escaping import printable
from ..reports.folder import OutputFolder
from ..reports.model import Entry
from ..runs import verdict
from .campaign import Campaign
from .findings import Finding

SCHEMA_VERSION = 1


@dataclass(frozen=True)
class Account:
    campaign: Campaign
    folder: OutputFolder
    facts: dict[str, Any]
    """The implementation, the cluster, the seed and the budget."""
    rerun_flags: Callable[[str], list[str]]
    """For an API."""

    def note_progress(self) -> str:
        self._save("it had not finished")
        return f"[{self.campaign.seconds:4.0f} s] {self._counts()}"

    def finish(self, trouble: str) -> tuple[str, int]:
        """The summary and the exit code. `trouble` is why it ended early."""
        for finding in self.campaign.triage.findings:
            for name, content in finding.finished.evidence.items():
                self.folder.write(f"evidence/{finding.id}/{name}", content)
        self._save(trouble)
        return printable("\n" + "\n\n".join(self._paragraphs(trouble))), self._exit_code(trouble)

    def _findings(self, confirmed: bool) -> list[Finding]:
        return [each for each in self.campaign.triage.findings if each.confirmed == confirmed]

    @property
    def _covered(self) -> int:
        """Plans whose fault fired, and that were judged."""
        return self.campaign.sweep["passed"] + self.campaign.sweep["failed"]

    def _exit_code(self, trouble: str) -> int:
        campaign = self.campaign
        if self._findings(confirmed=True):
            return verdict.FAILED
        passed = campaign.search["passed"] or "passed" in campaign.workloads.values()
        unplayable = {"unplayable", "inconclusive"}.intersection(campaign.workloads.values())
        doubtful = trouble or campaign.errors or unplayable or self._findings(confirmed=False)
        return verdict.PASSED if passed and not doubtful else verdict.NO_JUDGEMENT

    def _counts(self) -> str:
        campaign = self.campaign
        confirmed, unconfirmed = (len(self._findings(confirmed=each)) for each in (True, False))
        return (
            f"sweep {campaign.sweep.total()}/{campaign.sweep_size}, search {campaign.search.total()}, "
            f"findings {confirmed}, unconfirmed {unconfirmed}"
        )

    def _save(self, trouble: str) -> None:
        campaign = self.campaign
        record = {
            "schemaVersion": SCHEMA_VERSION,
            **self.facts,
            "complete": not trouble,
            "message": trouble,
            "seconds": round(campaign.seconds, 1),
            "plans": campaign.plans_played,
            "workloads": campaign.workloads,
            "sweep": {"size": campaign.sweep_size, "covered": self._covered, "outcomes": campaign.sweep},
            "search": {"outcomes": campaign.search},
            "errors": campaign.errors,
            "findings": [each.to_json() for each in self._findings(confirmed=True)],
            "unconfirmed": [each.to_json() for each in self._findings(confirmed=False)],
        }
        self.folder.write("explore.json", json.dumps(record, indent=1))

    def _paragraphs(self, trouble: str) -> Iterator[str]:
        campaign = self.campaign
        yield from map(self._explain, self._findings(confirmed=True))
        if unconfirmed := self._findings(confirmed=False):
            files = (f"  {self.folder.path / each.file}" for each in unconfirmed)
            yield "\n".join(["Failed once, but not in both replays, or not yet replayed:", *files])
        for message, count in campaign.errors.most_common(3):
            yield f"{count} plans ended in an error: {message}"
        if trouble:
            yield f"The exploration is incomplete: {trouble}"
        lines, rate = [], 60 * campaign.plans_played / campaign.seconds
        if campaign.workloads:
            others = [
                f"{name} {outcome}" for name, outcome in campaign.workloads.items() if outcome != "passed"
            ]
            lines += [
                f"Workloads without faults: {', '.join(others) or 'all passed'}",
                f"Sweep: {self._covered} of {campaign.sweep_size} fault plans covered "
                f"({text.tally(campaign.sweep.elements()) or 'none played'})",
            ]
        if campaign.search:
            lines.append(
                f"Search: {campaign.search.total()} plans ({text.tally(campaign.search.elements())})"
            )
        yield "\n".join(
            [
                *lines,
                f"Findings: {len(self._findings(confirmed=True))}, with seed {self.facts['seed']}, "
                f"in {campaign.seconds:.0f} s ({rate:.0f} plans a minute)",
                f"Report: {self.folder.path / 'explore.json'}",
            ]
        )

    def _explain(self, finding: Finding) -> str:
        rerun = [
            "sandbox-conformance",
            "run",
            str(self.folder.path / finding.file),
            *self.rerun_flags(finding.plan.api),
        ]
        entry = {
            **finding.finished.result,
            "id": finding.id,
            "title": "; ".join(move.text for move in finding.plan.moves),
            "deciding": True,
            "evidence": [f"evidence/{finding.id}/{name}" for name in finding.finished.evidence],
            "rerun": shlex.join(rerun),
        }
        return text.explain(cast(Entry, entry), self.folder.path)
