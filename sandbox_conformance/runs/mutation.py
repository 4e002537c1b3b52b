"""A run that tests the scenarios: each mutant against those that should catch it."""

import dataclasses
import json

from ..reports import text
from ..reports.model import Entry
from . import verdict
from .jobs import Job, Rounds, job_name
from .proofs import Check, find_proofs, owed_checks
from .reference import PROVING_PAIRS, mutants_of
from .session import Session

Pair = tuple[Job, Entry]


def is_catch(entry: Entry) -> bool:
    """Whether the scenario caught the mutant: it failed at a Then or an invariant.

    A failure in the set-up shows only that the mutant is broken, not that the scenario sees its bug.
    """
    return "failure" in entry and entry["failure"]["kind"] in ("then", "invariant")


class Mutation(Session):
    def _keeps_evidence(self, entry: Entry) -> bool:
        return not is_catch(entry)

    def _recorded(self, job: Job, entry: Entry) -> str:
        where = f": {entry['failure']['where']}" if "failure" in entry else f" ({entry['outcome']})"
        return f"{'caught  ' if is_catch(entry) else 'SURVIVED'} {job.mutant} by {entry['id']}{where}"

    def finish(self, trouble: str, explains: bool) -> tuple[str, int]:
        pairs = list(zip(self.expected, self._all_entries(trouble or "not run"), strict=True))
        missed = [(job, entry) for job, entry in pairs if not is_catch(entry)]
        proofs = self._proofs(pairs)
        gaps = self._naming_gaps()
        among = f" in {PROVING_PAIRS}" if self.plan.rounds.listed_pairs else ""
        gaps += [f"no mutant{among} fails at {check}" for check, jobs in proofs.items() if not jobs]
        self._write_report(pairs, proofs, gaps)
        lines = [
            f"\n{job.mutant} was not caught by {text.explain(entry, self.folder.path)}"
            for job, entry in missed
            if explains and not trouble
        ]
        names, ids = {job.mutant for job, _ in pairs}, {entry["id"] for _, entry in pairs}
        tally = f"{len(pairs) - len(missed)} of {len(pairs)} pairs are catches"
        lines += [*gaps, *filter(None, [trouble]), f"\n{tally}: {len(names)} mutants, {len(ids)} scenarios"]
        proven = [check.kind for check, jobs in proofs.items() if jobs]
        lines.append(f"Proven: Then phrases {proven.count('then')}, invariants {proven.count('invariant')}")
        if share := self.plan.share:
            lines.append(f"Shard {share.shard} owes only the proofs that no other shard could give")
        summary = "\n".join([*lines, f"Report: {self.folder.path / 'mutants.json'}"])
        if gaps or any(entry["outcome"] != "error" for _, entry in missed):
            return summary, verdict.FAILED
        return summary, verdict.NO_JUDGEMENT if missed or trouble or not pairs else verdict.PASSED

    def _proofs(self, pairs: list[Pair]) -> dict[Check, list[Job]]:
        """The jobs that failed at each check. An empty list marks a proof that this run owes and lacks."""
        proofs = find_proofs((job, entry) for job, entry in pairs if is_catch(entry))
        if not self.plan.has_whole_specification:
            return proofs
        # A pair that was left out, or not judged, may be the missing proof.
        judged = {job.name for job, entry in pairs if entry["outcome"] != "error"}
        scenarios = self.plan.catalog.scenarios
        everything = Rounds(all_mutants=True, listed_pairs=self.plan.rounds.listed_pairs)
        exhausted = set()
        for scenario in scenarios:
            names = {job_name(scenario, *playing) for playing in everything.of(scenario)}
            if names <= judged and (names or (self._is_whole and scenario.api in self.plan.apis)):
                exhausted.add(scenario.id)
        return {check: [] for check in owed_checks(scenarios, exhausted)} | proofs

    @property
    def _is_whole(self) -> bool:
        """Whether the run is to play every mutant-scenario pair of its APIs, or every listed one.

        For a shard, whether all shards together are. So each of them looks for the gaps in naming.
        """
        return not (self.plan.is_filtered or self.plan.rounds.mutant or self._deselected)

    def _naming_gaps(self) -> list[str]:
        """Mutants that name no scenario, and scenarios that no mutant names."""
        if not self._is_whole:
            return []
        scenarios = [scenario for scenario in self.plan.catalog.scenarios if scenario.api in self.plan.apis]
        own = [mutant for api in self.plan.apis for mutant in mutants_of(api).values()]
        gaps = [f"the mutant {mutant.name} names no scenario" for mutant in own if not mutant.caught_by]
        for mutant in own:
            gaps += [
                f"the mutant {mutant.name} names the unknown scenario {name}"
                for name in mutant.caught_by
                if not any(scenario.is_named_by(name) for scenario in scenarios)
            ]
        names = [name for mutant in own for name in mutant.caught_by]
        playable = [each for each in scenarios if not self.plan.job(each, None).skip]
        gaps += [f"no mutant names {each.id}" for each in playable if not any(map(each.is_named_by, names))]
        return gaps

    def _write_report(self, pairs: list[Pair], proofs: dict[Check, list[Job]], gaps: list[str]) -> None:
        records = [
            {
                "mutant": job.mutant,
                "bug": mutants_of(job.scenario.api)[job.mutant or ""].bug,
                "scenario": entry["id"],
                "caught": is_catch(entry),
                "outcome": entry["outcome"],
                "seconds": entry["seconds"],
                "message": entry["message"],
            }
            for job, entry in pairs
        ]
        checks = [
            dataclasses.asdict(check)
            | {"pairs": [{"mutant": job.mutant, "scenario": job.scenario.id} for job in jobs]}
            for check, jobs in proofs.items()
        ]
        report: dict[str, object] = {"pairs": records, "proofs": checks, "gaps": gaps}
        if self.plan.share:
            report["shard"] = dataclasses.asdict(self.plan.share.shard)
        self.folder.write("mutants.json", json.dumps(report, indent=1))
