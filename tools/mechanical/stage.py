"""Worker processes that play a scenario against a copy of the reference, on the embedded cluster."""

import asyncio
import concurrent.futures
import contextlib
import dataclasses
import gc
import multiprocessing
import os
import signal
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sandbox_conformance.apis import ADAPTERS
from sandbox_conformance.engine.canary import run_canary
from sandbox_conformance.engine.setup import Setup
from sandbox_conformance.engine.trial import Trial
from sandbox_conformance.engine.vocabulary import Vocabulary
from sandbox_conformance.errors import SuiteError
from sandbox_conformance.runs.endings import dismiss_workers, follow_leader, interrupts_deferred
from sandbox_conformance.runs.jobs import Job
from sandbox_conformance.runs.options import Options
from sandbox_conformance.runs.plan import RunPlan
from sandbox_conformance.runs.session import prepare

from .probes import MARKS, Probes
from .sources import PACKAGE, Mutant, Sources, fingerprint, link_package, mutated, write_package


@dataclass(frozen=True)
class Played:
    outcome: str
    seconds: float = 0
    kind: str = ""
    """The kind of failure: as in report.json, or `canary`."""
    detail: str = ""


def key_of(job: Job) -> str:
    """The scenario's id and a digest of its steps, so that an edited scenario is played anew."""
    steps = [(step.kind, step.text, step.table, step.doc_string) for step in job.scenario.steps]
    return f"{job.scenario.id}@{fingerprint(steps, job.scenario.features)[:6]}"


class Stage:
    def __init__(
        self, pool: concurrent.futures.Executor, scratch: Path, sources: Sources, jobs: Mapping[str, Job]
    ) -> None:
        self._pool, self._scratch, self._sources = pool, scratch, sources
        self.jobs = jobs
        self.probes = Probes(sources)
        write_package(scratch / "plain", sources)
        write_package(scratch / "probed", self.probes.sources)

    async def trace(self, scenario: str) -> tuple[Played, list[int]]:
        """Plays the unchanged reference. Also gives the probes that it reached."""
        with tempfile.NamedTemporaryFile(dir=self._scratch) as marks:
            marks.truncate(len(self.probes.all))
            played = await self._submit(scenario, self._scratch / "probed", {MARKS: marks.name}, False)
            return played, [index for index, byte in enumerate(marks.read()) if byte]

    async def play(self, scenario: str, mutants: Sequence[Mutant], canary: bool = False) -> Played:
        """Plays a scenario against one controller that has all these mutants.

        With `canary`, it plays only the canary of the scenario's API.
        """
        with tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True) as home:
            link_package(self._scratch / "plain", Path(home), mutated(self._sources, mutants))
            return await self._submit(scenario, Path(home), {}, canary)

    async def _submit(self, scenario: str, home: Path, env: Mapping[str, str], canary: bool) -> Played:
        return await asyncio.wrap_future(self._pool.submit(_play, scenario, home, env, canary))


_setup: Setup
_jobs: dict[str, Job]


@contextlib.contextmanager
def open_stage(sources: Sources, only: list[str], workers: int) -> Iterator[Stage]:
    """Starts the workers, and yields the Stage. Call it outside any event loop."""
    # The workers are forked, and so inherit the two globals.
    global _setup, _jobs
    plan = RunPlan(Options(only=only))
    with contextlib.ExitStack() as stack:
        _setup = prepare(plan, stack)
        _jobs = {key_of(job): job for job in plan.jobs if not job.skip}
        gc.freeze()
        context = multiprocessing.get_context("fork")
        pool = stack.enter_context(concurrent.futures.ProcessPoolExecutor(workers, context, _begin_work))
        stack.callback(dismiss_workers, _setup.scratch)
        with interrupts_deferred():
            pool.submit(int).result()
        yield Stage(pool, _setup.scratch, sources, _jobs)


def _begin_work() -> None:
    follow_leader(_setup.scratch)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(1))  # each controller's keeper then ends it


def _play(scenario: str, home: Path, env: Mapping[str, str], canary: bool) -> Played:
    job = _jobs[scenario]
    assert job.command
    python, _, _, *flags = job.command.argv
    command = dataclasses.replace(job.command, argv=[python, "-m", PACKAGE, *flags], env=env, cwd=home)
    setup = dataclasses.replace(_setup, command=command)
    return _play_canary(job.scenario.api, setup) if canary else _play_trial(Trial(job.scenario, setup))


def _play_canary(api: str, setup: Setup) -> Played:
    try:
        run_canary(setup, [ADAPTERS[api]])
    except SuiteError as error:
        return Played("failed", kind="canary", detail=str(error).partition("\n")[0])
    return Played("passed")


def _play_trial(trial: Trial) -> Played:
    try:
        with contextlib.closing(trial):
            trial.judge(_call_steps(trial))
    except Exception as error:
        trial.spoil(error)
    assert trial.finished
    result = trial.finished.result
    if failure := result.get("failure"):
        return Played(
            "failed", result["seconds"], failure["kind"], f"{failure['where']}: {failure['observed']}"
        )
    return Played(result["outcome"], result["seconds"], detail=result["message"].partition("\n")[0])


def _call_steps(trial: Trial) -> Exception | None:
    """Runs the scenario's steps, and returns the exception that stopped them, if any."""
    vocabulary = Vocabulary(trial.scenario.api)
    try:
        for step in trial.scenario.steps:
            trial.begin_step(step.kind, step.text)
            trial.perform(vocabulary.bind(step), {})
    except Exception as error:
        return error
    return None
