"""One run in its main process: the cluster, the canary, and the account of what has finished."""

import abc
import contextlib
import dataclasses
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from .. import __version__
from ..apis import ADAPTERS
from ..cluster import ClusterInfo
from ..engine.canary import run_canary
from ..engine.controller import Command
from ..engine.results import Finished, not_run, unrun
from ..engine.setup import Setup
from ..errors import SuiteError
from ..kube import objects
from ..limits import Limits
from ..reports import evidence_page, text, write_progress, write_reports
from ..reports.folder import OutputFolder
from ..reports.model import SCHEMA_VERSION, Entry, Report
from . import verdict
from .digests import digests
from .jobs import Job
from .options import DEFAULT_OUT
from .plan import RunPlan
from .reference import by_reference, reference_command
from .repeats import join_repeats
from .shard_record import shard_record


def prepare(
    plan: RunPlan,
    stack: contextlib.ExitStack,
    on_cluster: Callable[[ClusterInfo], None] | None = None,
    may_upgrade: bool = False,
) -> Setup:
    """Brings the cluster up and checks that the controller works at all. Raises SuiteError.

    `may_upgrade` is for a caller that plays other scenarios than the plan's.
    """
    implementation = plan.implementation
    scratch = stack.enter_context(
        tempfile.TemporaryDirectory(prefix="sandbox-conformance-", ignore_cleanup_errors=True)
    )
    crds = plan.crds
    cluster = stack.enter_context(plan.cluster.provision(crds))
    if on_cluster:
        on_cluster(cluster)
    limits = Limits().scaled(plan.config.timing_scale)
    setup = Setup(
        cluster=cluster,
        crds=crds,
        command=implementation.command,
        scratch=Path(scratch),
        limits=limits.suspended() if implementation.is_attached else limits,
        api_settings=plan.config.api_settings,
        pod_template=plan.pod_template,
        step_files=plan.catalog.step_files,
        rules=plan.rules,
        request_delay=plan.request_delay,
        shape=plan.shape,
    )

    def canary(apis: list[str], command: Command) -> list[str]:
        scenarios = [job.scenario for job in plan.jobs_of_all_shards]
        return run_canary(dataclasses.replace(setup, command=command), [ADAPTERS[a] for a in apis], scenarios)

    if implementation.command:
        plan.narrow(canary(plan.apis, implementation.command))
    elif implementation.is_reference:
        for apis in by_reference(plan.apis):
            canary(apis, reference_command(apis))
    switches = any(job.command and job.command.successor for job in plan.jobs_of_all_shards)
    if implementation.old_build and (switches or may_upgrade):
        try:
            canary(plan.apis, implementation.old_build)
        except SuiteError as error:
            raise SuiteError(f"the old build cannot be upgraded from: {error}") from None
    return setup


class Session(abc.ABC):
    def __init__(self, plan: RunPlan, out: Path | None, stack: contextlib.ExitStack) -> None:
        self.plan = plan
        self.folder = stack.enter_context(OutputFolder.open(out, DEFAULT_OUT))
        self.cluster = ClusterInfo(plan.cluster.kind, {})
        self.entries: dict[str, Entry] = {}
        self.report: Report | None = None
        """The final report, once a certification is finished."""
        self._missing_permissions: set[str] = set()
        self._deselected: set[str] = set()
        self._stand_ins: dict[tuple[str, str], Entry] = {}
        self._started_at = time.time()

    @property
    def expected(self) -> list[Job]:
        return [job for job in self.plan.jobs if job.name not in self._deselected]

    def note_cluster(self, cluster: ClusterInfo) -> None:
        self.cluster = cluster

    def keep_only(self, names: Iterable[str]) -> None:
        """Expects only the named jobs from here on, since pytest has filters of its own, such as -k."""
        self._deselected = {job.name for job in self.plan.jobs} - set(names)

    def record(self, job: Job, finished: Finished) -> str:
        """Stores a job's result, writes its evidence, and returns a line of progress."""
        entry = self.entries[job.name] = verdict.entry_for(self.plan, job, finished.result)
        self._missing_permissions.update(finished.missing_permissions)
        if finished.evidence and self._keeps_evidence(entry):
            entry["evidence"] = job.evidence_files(finished.evidence)
            for name, content in zip(entry["evidence"], finished.evidence.values(), strict=True):
                self.folder.write(name, content)
            [page] = job.evidence_files(["index.html"])
            self.folder.write(page, evidence_page.render(entry, finished.evidence))
        total = len(self.expected)
        return f"[{len(self.entries):{len(str(total))}}/{total}] {self._recorded(job, entry)}"

    def _all_entries(self, why_missing: str) -> list[Entry]:
        """An entry for each expected job. A lost result becomes an error, and never passes for a good one."""
        return [self.entries.get(job.name) or self._missing(job, why_missing) for job in self.expected]

    def _missing(self, job: Job, why: str) -> Entry:
        if (key := (job.name, why)) not in self._stand_ins:  # the progress report asks every second
            self._stand_ins[key] = verdict.entry_for(self.plan, job, unrun(job.scenario, "error", why))
        return self._stand_ins[key]

    def _keeps_evidence(self, entry: Entry) -> bool:
        return True

    @abc.abstractmethod
    def _recorded(self, job: Job, entry: Entry) -> str: ...

    @abc.abstractmethod
    def finish(self, trouble: str, explains: bool) -> tuple[str, int]:
        """Writes the reports, and returns the summary and the exit code.

        `trouble` is why the run ended early. Unless it `explains`, the summary leaves each failure to pytest.
        """


class Certification(Session):
    def __init__(self, plan: RunPlan, out: Path | None, stack: contextlib.ExitStack) -> None:
        self._subject = plan.implementation.describe(plan.apis)
        self._digests = digests(plan)
        super().__init__(plan, out, stack)
        self._saved = 0.0

    def _recorded(self, job: Job, entry: Entry) -> str:
        # What has finished survives even SIGKILL.
        if time.monotonic() - self._saved > 1:
            write_progress(self.folder, self._report("the run had not finished"))
            self._saved = time.monotonic()
        return text.progress(entry)

    def finish(self, trouble: str, explains: bool) -> tuple[str, int]:
        report = self.report = self._report(trouble)
        write_reports(self.folder, report)
        summary = text.summary(report, self.folder.path, explains)
        if self.plan.implementation.is_attached:
            return summary, verdict.NO_JUDGEMENT
        return summary, verdict.exit_code(report["scenarios"], report["complete"])

    def _report(self, trouble: str) -> Report:
        plan = self.plan
        if not trouble and any(job.name not in self.entries for job in self.expected):
            trouble = "the run ended early"
        entries = join_repeats(self._all_entries(not_run(trouble)))
        limits = dataclasses.asdict(Limits().scaled(plan.config.timing_scale))
        if plan.request_delay:
            limits["requestDelay"] = plan.request_delay
        is_whole_filtered = plan.is_filtered or bool(self._deselected)
        filtered = is_whole_filtered or bool(plan.share)
        report = Report(
            schemaVersion=SCHEMA_VERSION,
            suiteVersion=__version__,
            result=verdict.run_result(entries, not trouble, filtered),
            complete=not trouble,
            message=trouble,
            filtered=filtered,
            startedAt=objects.timestamp(self._started_at),
            seconds=round(time.time() - self._started_at, 1),
            implementation=self._subject,
            digests=self._digests,
            reference=plan.implementation.runs_reference(plan.apis),
            cluster={"kind": self.cluster.kind, "versions": self.cluster.versions},
            timing={"scale": plan.config.timing_scale, **limits},
            features=verdict.feature_statuses(plan, entries),
            scenarios=entries,
        )
        if plan.share:
            report["shard"] = shard_record(plan, plan.share, is_whole_filtered)
        if plan.rules is not None:
            report["missingPermissions"] = sorted(self._missing_permissions)
        if plan.implementation.is_attached:
            report["attached"], report["result"], report["features"] = True, "undecided", []
        return report
