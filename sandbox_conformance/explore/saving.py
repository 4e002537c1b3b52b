"""Saves a finding's feature file and evidence. Both outlast the run: a race may not come again."""

import contextlib
import shlex
from collections.abc import Callable, Iterator

from ..reports.escaping import one_line
from ..reports.folder import OutputFolder
from .findings import Finding
from .plans import Plan


class Shelf:
    def __init__(self, folder: OutputFolder, rerun_flags: Callable[[str], list[str]]) -> None:
        """`rerun_flags` gives the flags of the command that reruns a finding of an API."""
        self.folder = folder
        self._rerun_flags = rerun_flags
        self._saved: dict[Finding, set[str]] = {}
        """For each finding, its saved files that no earlier run had written."""

    def rerun(self, finding: Finding) -> str:
        repeats = finding.rate.repeats
        flags = [*self._rerun_flags(finding.plan.api), *[f"--repeat={repeats}"] * (repeats > 1)]
        return shlex.join(["sandbox-conformance", "run", str(self.folder.path / finding.file), *flags])

    def save(self, finding: Finding) -> None:
        """Writes the finding's files, in place of those that this run saved for it before."""
        before = self._saved.get(finding, set())
        files = {**finding.evidence, finding.file: self._feature_file(finding)}
        own = {name for name in files if name in before or not (self.folder.path / name).exists()}
        for name, content in files.items():
            # If an earlier run found it too, the user may have edited it.
            if name in own or name != finding.file:
                self.folder.keep(name, content)
        self._saved[finding] = own
        self._remove(before - own)

    def discard(self, finding: Finding) -> None:
        self._remove(self._saved.pop(finding, set()))

    def _remove(self, names: set[str]) -> None:
        for name in names:
            # Two findings can be shrunk to one plan, and so to the same files.
            if heir := next((each for each in self._saved if name in (each.file, *each.evidence)), None):
                self._saved[heir].add(name)
                continue
            path = self.folder.path / name
            path.unlink(missing_ok=True)
            if name.startswith("evidence/"):
                with contextlib.suppress(OSError):  # it has further files
                    path.parent.rmdir()

    def _feature_file(self, finding: Finding) -> str:
        failure, plan = finding.finished.result["failure"], finding.plan
        rerun = self.rerun(finding)
        lines = [
            " ".join([f"@api:{plan.api}", *(f"@feature:{name}" for name in plan.features)]),
            "Feature: Found by explore",
            "",
            f"  Rule: {failure['promise']}",
            "",
            f"    # Observed: {one_line(failure['observed'])}",
            f"    # Rate: {finding.frequency}",
            f"    # Rerun: {one_line(rerun, len(rerun))}",
            f"    @id:{finding.id}",
            f"    Scenario: A plan that breaks {finding.symptom}",
            *step_lines(plan),
        ]
        return "".join(line + "\n" for line in lines)


def step_lines(plan: Plan) -> Iterator[str]:
    for _, step in plan.steps():
        yield f"      {step}"
        widths = [max(map(len, column)) for column in zip(*step.table, strict=True)]
        for row in step.table:
            yield f"        | {' | '.join(map(str.ljust, row, widths))} |"
