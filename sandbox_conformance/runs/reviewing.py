"""Runs both builds of a pull request, and repeats the scenarios on which they differ."""

import contextlib
import dataclasses
import os
import re
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from ..errors import SuiteError, UsageError, unknown
from ..processes import GuardedProcess
from ..reports import write_reports
from ..reports.folder import OutputFolder
from ..reports.model import Report
from ..reports.reader import read_report
from ..reports.review import Review
from .digests import digests
from .options import Options
from .plan import RunPlan
from .verdict import BAD_USAGE

_PLAYS = (6, 20)
"""Each build's plays of a scenario by the end of each round. Six are the fewest that rule out luck."""
_PROGRESS = re.compile(r"\[ *\d+/\d+\] ")


class Build:
    """One side of a review: its plan, and the runs that it has had."""

    def __init__(self, side: str, options: Options) -> None:
        """Raises UsageError, so that a bad config of head is found before base has run."""
        assert options.config
        if options.config.exists() and not (options.config.is_file() or options.config.is_dir()):
            raise UsageError(f"{options.config}: each run reads the config anew, so it cannot be a pipe")
        self.side = side
        self._options = options
        try:
            self.plan = RunPlan(options)
        except UsageError as error:
            raise UsageError(f"{side}: {error}") from None
        self.runs: list[tuple[str, Report]] = []

    def folder(self, round_number: int) -> str:
        return f"{self.side}-repeats-{round_number}" if round_number else self.side

    def clear(self, out: Path) -> None:
        """Removes an earlier review's runs, and refuses a file of the user's before anything has run."""
        for number in range(len(self.runs), len(_PLAYS) + 1):
            if (folder := out / self.folder(number)).exists():
                with OutputFolder.open(folder, folder):
                    pass

    def play(self, out: Path, only: Sequence[str] = (), repeat: int = 0) -> None:
        """Runs the next round: by default all that the options select."""
        folder, options = self.folder(len(self.runs)), self._options
        options = dataclasses.replace(
            options, out=out / folder, only=list(only or options.only), repeat=repeat or options.repeat
        )
        paths = [str(path.absolute()) for path in options.paths]
        code, output = _run_command(self.side, [*paths, *options.as_arguments()])
        if code == BAD_USAGE:
            raise UsageError(f"{self.side}: {output}")
        if not (out / folder / "report.json").exists():
            raise SuiteError(f"the {self.side} run wrote no report: {output}")
        self.runs.append((folder, read_report(out / folder)))

    def adopt(self, report: Report, source: Path, out: Path) -> None:
        """Takes a stored report in place of the first round."""
        folder = out / self.side
        if source.resolve() not in (folder.resolve(), folder.resolve() / "report.json"):
            for entry in report["scenarios"]:
                entry.pop("evidence", None)  # it lies beside the stored report
            with OutputFolder.open(folder, folder) as copy:
                write_reports(copy, report)
        wanted = {job.scenario.id for job in self.plan.jobs if not job.skip}
        entries = [entry for entry in report["scenarios"] if entry["id"] in wanted]
        self.runs.append((self.side, {**report, "scenarios": entries}))

    def why_not_like(self, report: Report) -> str:
        """Why that report cannot stand for this build's first round; empty if it can."""
        if "shard" in report:
            return "it is only one shard; merge the shards first"
        plan = self.plan
        stored, own = report["implementation"], plan.implementation.describe(plan.apis)
        if any(stored.get(key) != own.get(key) for key in ("digest", "oldDigest")):
            return "it is of another binary"
        if "digests" not in report:
            return "it is of an earlier release, which kept no digest of its scenarios"
        for name, digest in digests(plan).items():
            if report["digests"].get(name) != digest:
                return f"its {name} differ"
        if not report["complete"] or report.get("attached"):
            return "it is incomplete, or a debugging run"
        entries = {entry["id"]: entry for entry in report["scenarios"]}
        # A whole run leaves out the APIs that the controller does not serve.
        served = {entry["api"] for entry in entries.values()}
        apis = plan.apis if report["filtered"] else served.intersection(plan.apis) or plan.apis
        for job in (job for job in plan.jobs if job.scenario.api in apis):
            entry = entries.get(job.scenario.id)
            if not entry or (entry["outcome"] in ("skipped", "error") and not job.skip):
                return f"it has no outcome for {job.scenario.id}"
            if len(entry.get("runs", [entry["outcome"]])) < self._options.repeat:
                return "it has fewer repetitions"
        return ""


def review(base: Build, head: Build, out: Path, base_report: Path | None) -> Review:
    accepted, notes = _accepted_changes(base.plan, head.plan)
    if base_report:
        _reuse(base, base_report, out)
    for build in (base, head):
        build.clear(out)
    for build in (base, head):
        if not build.runs:
            build.play(out)
    result = Review(base.runs, head.runs, accepted, notes)
    for plays in _PLAYS:
        due = [each for each in result.findings if (each.varies if plays == _PLAYS[0] else each.is_open)]
        fewest = min((len(side.outcomes) for each in due for side in (each.base, each.head)), default=plays)
        if fewest < plays and not result.troubles:
            # Both, so that neither build has the quieter machine of a short run to itself.
            for build in (base, head):
                build.play(out, [each.entry["id"] for each in due], plays - fewest)
            result = Review(base.runs, head.runs, accepted, notes)
    return result


def _reuse(base: Build, source: Path, out: Path) -> None:
    report = read_report(source) if source.exists() else None  # a CI cache may have lost it
    why = base.why_not_like(report) if report else "there is no such file"
    if report and not why:
        base.adopt(report, source, out)
    print(f"Base runs again, in place of {source}: {why}" if why else f"Reusing {source} for base")


def _accepted_changes(base: RunPlan, head: RunPlan) -> tuple[dict[str, str], list[str]]:
    """The reason by scenario id, and a warning about the entries that no longer count."""
    reasons, spent = {}, []
    scenarios = [*head.catalog.scenarios, *base.catalog.scenarios]
    for name, reason in head.config.accepted_changes:
        named = [scenario.id for scenario in scenarios if scenario.is_named_by(name)]
        if (name, reason) in base.config.accepted_changes:
            spent.append(name)  # or an entry would excuse its scenario for ever
        elif not named and head.has_whole_catalog:
            cause = unknown("scenario", name, (scenario.id for scenario in scenarios))
            raise UsageError(f"{head.config.path}: acceptedChanges: {cause}")
        else:
            reasons.update(dict.fromkeys(named, reason))
    warning = f"Base's config has these accepted changes too, so they excuse nothing: {', '.join(spent)}"
    return reasons, [warning] if spent else []


def _run_command(side: str, arguments: Sequence[str]) -> tuple[int, str]:
    """Starts `run` in a process of its own. Returns its exit code, and its output without the progress."""
    argv = [sys.executable, "-P", "-m", "sandbox_conformance", "run", *arguments]
    process = GuardedProcess(argv, env={**os.environ, "PYTHONUNBUFFERED": "1"}, output=subprocess.PIPE)
    assert process.output
    rest = []
    with process.output as output:
        try:
            for line in (each.decode(errors="replace") for each in output):
                if _PROGRESS.match(line):
                    print(side, line, end="", file=sys.stderr, flush=True)
                else:
                    rest.append(line)
            return process.wait(), "".join(rest).strip()
        except KeyboardInterrupt:
            with contextlib.suppress(ProcessLookupError):
                os.kill(process.pid, signal.SIGTERM)  # so that it tidies its cluster
            output.read()
            raise
        finally:
            process.stop()
