"""Sets an exploration up from the options, and sees it through interrupts."""

import asyncio
import contextlib
import dataclasses
import functools
import signal
from pathlib import Path

from .. import __version__
from ..apis import ADAPTERS
from ..engine.sharing import apis_in_view
from ..errors import SuiteError
from ..reports.folder import OutputFolder
from ..runs.endings import ignore_interrupts, interrupt_once
from ..runs.jobs import default_jobs
from ..runs.options import Options
from ..runs.plan import RunPlan, read_config
from ..runs.session import prepare
from .account import Account
from .campaign import Campaign
from .players import start_players
from .search import random_plans
from .sweep import workload_of
from .triage import Triage

DEFAULT_OUT = Path("conformance-findings")

_say = functools.partial(print, flush=True)


def explore(options: Options, mode: str, budget: float, seed: int) -> int:
    """`mode` is sweep, search or both. Returns the exit code."""
    config = read_config(options)
    files = [ADAPTERS[api].fixtures / "workloads.feature" for api in apis_in_view(options.api or config.api)]
    run = RunPlan(dataclasses.replace(options, paths=files), config=config)
    interrupt_once()
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(OutputFolder.open(options.out, DEFAULT_OUT))
        setup = prepare(run, stack)
        judged = {api: _judged_features(api, run.claims[api]) for api in run.apis}
        workloads = [
            workload_of(job.scenario, judged[job.scenario.api])
            for job in run.jobs
            if run.decides(job.scenario) and mode != "search"
        ]
        searches = [
            random_plans(api, run.claims[api], judged[api], seed, setup.scratch)
            for api in run.apis
            if mode == "search" or (mode == "both" and not run.selection.filters)
        ]
        if not workloads and not searches:
            raise SuiteError("no workload matches these options")
        players = stack.enter_context(
            start_players(
                setup,
                # Plans wait even more than scenarios do: each ends in a long silence.
                options.jobs or default_jobs(setup.cluster.kind) * 3 // 2,
                lambda plan: run.job(plan.scenario(), options.mutant).command,
            )
        )
        facts = {
            "suiteVersion": __version__,
            "implementation": run.implementation.describe(run.apis),
            "cluster": {"kind": setup.cluster.kind, "versions": setup.cluster.versions},
            "claims": {api: sorted(run.claims[api]) for api in run.apis},
            "seed": seed,
            "budget": budget,
        }
        campaign = Campaign(players, Triage(players, folder, _say), workloads, searches, seed)
        account = Account(campaign, folder, facts, lambda api: run.rerun.flags(api, options.mutant))
        _say(f"Exploring {', '.join(run.apis)} for up to {budget:g} s, with seed {seed}")
        trouble = asyncio.run(_until_interrupted(campaign, account, budget))
        summary, code = account.finish(trouble)
        _say(summary)
    return code


def _judged_features(api: str, claims: set[str]) -> tuple[str, ...]:
    return tuple(name for name in ADAPTERS[api].goal_features if name in claims)


async def _until_interrupted(campaign: Campaign, account: Account, budget: float) -> str:
    """Returns why it ended early, if it did."""
    task = asyncio.create_task(campaign.run(budget, lambda: _say(account.note_progress())))
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.cancel))
    trouble = ""
    try:
        await task
    except* asyncio.CancelledError:
        trouble = "it was interrupted"
    except* SuiteError as errors:
        trouble = "it was interrupted" if task.cancelling() else str(errors.exceptions[0])
    finally:
        ignore_interrupts()
    return trouble
