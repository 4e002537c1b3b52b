"""Reports an exploration: as text, in explore.json, and as an exit code."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

from ..reports import text
from ..reports.escaping import printable
from ..reports.folder import OutputFolder
from ..reports.model import Entry
from ..runs import verdict
from .campaign import Campaign
from .cases import Tally
from .findings import Finding
from .saving import Shelf

SCHEMA_VERSION = 1


def _tally_record(tally: Tally) -> dict[str, Any]:
    return {"size": tally.size, "covered": tally.covered, "outcomes": tally.outcomes}


def _tally_words(tally: Tally) -> str:
    outcomes = text.tally(tally.outcomes.elements()) or "none played"
    return f"{tally.covered} of {tally.size} plans covered ({outcomes})"


@dataclass(frozen=True)
class Account:
    campaign: Campaign
    shelf: Shelf
    facts: dict[str, Any]
    """The implementation, the cluster, the seed and the budget."""

    @property
    def folder(self) -> OutputFolder:
        return self.shelf.folder

    def note_progress(self) -> str:
        self._save("it had not finished")
        return f"[{self.campaign.seconds:4.0f} s] {self._counts()}"

    def finish(self, trouble: str) -> tuple[str, int]:
        """Saves explore.json, and returns the summary and the exit code.

        `trouble` is why the exploration ended early, if it did.
        """
        self._save(trouble)
        return printable("\n" + "\n\n".join(self._paragraphs(trouble))), self._exit_code(trouble)

    def _findings(self, confirmed: bool) -> list[Finding]:
        return [each for each in self.campaign.triage.findings if each.confirmed == confirmed]

    def _exit_code(self, trouble: str) -> int:
        campaign = self.campaign
        if self._findings(confirmed=True):
            return verdict.FAILED
        passed = "passed" in (*campaign.search, *campaign.workloads.values(), *campaign.cases.total.outcomes)
        unplayable = {"unplayable", "inconclusive"}.intersection(campaign.workloads.values())
        doubtful = trouble or campaign.errors or unplayable or self._findings(confirmed=False)
        return verdict.PASSED if passed and not doubtful else verdict.NO_JUDGEMENT

    def _counts(self) -> str:
        campaign, sweep = self.campaign, self.campaign.cases.total
        confirmed, unconfirmed = (len(self._findings(confirmed=each)) for each in (True, False))
        return (
            f"sweep {sweep.outcomes.total()}/{sweep.size}, search {campaign.search.total()}, "
            f"findings {confirmed}, unconfirmed {unconfirmed}"
        )

    def _save(self, trouble: str) -> None:
        campaign = self.campaign
        kinds = {kind: _tally_record(tally) for kind, tally in campaign.cases.tallies.items()}
        if "pairs" in kinds:
            kinds["pairs"]["exist"] = campaign.cases.pairs
        record = {
            "schemaVersion": SCHEMA_VERSION,
            **self.facts,
            "complete": not trouble,
            "message": trouble,
            "seconds": round(campaign.seconds, 1),
            "plans": campaign.plans_played,
            "workloads": campaign.workloads,
            "sweep": {**_tally_record(campaign.cases.total), "kinds": kinds},
            "search": {"outcomes": campaign.search},
            "errors": campaign.errors,
            "findings": [self._record(each) for each in self._findings(confirmed=True)],
            "unconfirmed": [self._record(each) for each in self._findings(confirmed=False)],
        }
        self.folder.write("explore.json", json.dumps(record, indent=1))

    def _paragraphs(self, trouble: str) -> Iterator[str]:
        campaign = self.campaign
        yield from map(self._explain, self._findings(confirmed=True))
        if unconfirmed := self._findings(confirmed=False):
            files = (f"  {self.folder.path / each.file} ({each.frequency})" for each in unconfirmed)
            heading = f"Failed once, and not again or not yet replayed. See {self.folder.path / 'evidence'}:"
            yield "\n".join([heading, *files])
        for message, count in campaign.errors.most_common(3):
            yield f"{count} plans ended in an error: {message}"
        if trouble:
            yield f"The exploration is incomplete: {trouble}"
        lines, rate = [], 60 * campaign.plans_played / campaign.seconds
        if campaign.workloads:
            others = [
                f"{name} {outcome}" for name, outcome in campaign.workloads.items() if outcome != "passed"
            ]
            lines.append(f"Workloads without faults: {', '.join(others) or 'all passed'}")
        if campaign.cases.tallies:
            lines.append(f"Sweep: {_tally_words(campaign.cases.total)}")
        for kind, tally in campaign.cases.tallies.items():
            sample = f", drawn from {campaign.cases.pairs} that exist" * (kind == "pairs")
            lines.append(f"  {kind + ':':10}{_tally_words(tally)}{sample}")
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
        entry = {
            **finding.finished.result,
            "id": finding.id,
            "title": "; ".join(move.text for move in finding.plan.moves),
            "deciding": True,
            "evidence": list(finding.evidence),
            "rerun": self.shelf.rerun(finding),
        }
        return f"{text.explain(cast(Entry, entry), self.folder.path)}\n  {'Rate:':13}{finding.frequency}"

    def _record(self, finding: Finding) -> dict[str, Any]:
        return {**finding.to_json(), "rerun": self.shelf.rerun(finding)}
