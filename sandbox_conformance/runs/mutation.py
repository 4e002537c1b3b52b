"""A run that tests the scenarios: each mutant against those that should catch it."""

import json

from ..reports import text
from ..reports.model import Entry
from . import verdict
from .plan import Job
from .session import Session
from .subject import mutants


def is_catch(entry: Entry) -> bool:
    """A failure in the set-up shows only that the mutant is broken, not that the scenario sees its bug."""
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
        gaps = self._gaps()
        records = [
            {
                "mutant": job.mutant,
                "bug": mutants()[job.mutant or ""].bug,
                "scenario": entry["id"],
                "caught": is_catch(entry),
                "outcome": entry["outcome"],
                "seconds": entry["seconds"],
                "message": entry["message"],
            }
            for job, entry in pairs
        ]
        self.folder.write("mutants.json", json.dumps({"pairs": records, "gaps": gaps}, indent=1))
        lines = [
            f"\n{job.mutant} was not caught by {text.explain(entry, self.folder.path)}"
            for job, entry in missed
            if explains and not trouble
        ]
        names, ids = {job.mutant for job, _ in pairs}, {entry["id"] for _, entry in pairs}
        tally = f"{len(pairs) - len(missed)} of {len(pairs)} pairs are catches"
        lines += [*gaps, *filter(None, [trouble]), f"\n{tally}: {len(names)} mutants, {len(ids)} scenarios"]
        summary = "\n".join([*lines, f"Report: {self.folder.path / 'mutants.json'}"])
        if gaps or any(entry["outcome"] != "error" for _, entry in missed):
            return summary, verdict.FAILED
        return summary, verdict.NO_JUDGEMENT if missed or trouble or not pairs else verdict.PASSED

    def _gaps(self) -> list[str]:
        """Mutants that name no scenario, and scenarios that no mutant names."""
        scenarios = [scenario for scenario in self.plan.catalog.scenarios if scenario.api in self.plan.apis]
        own = [mutant for mutant in mutants().values() if mutant.api in self.plan.apis]
        gaps = [f"the mutant {mutant.name} names no scenario" for mutant in own if not mutant.caught_by]
        for mutant in own:
            gaps += [
                f"the mutant {mutant.name} names the unknown scenario {name}"
                for name in mutant.caught_by
                if not any(scenario.is_named_by(name) for scenario in scenarios)
            ]
        names = [name for mutant in own for name in mutant.caught_by]
        gaps += [f"no mutant names {each.id}" for each in scenarios if not any(map(each.is_named_by, names))]
        return [] if self.plan.is_filtered or self.plan.options.mutant else gaps
