"""Sets up an exploration from the options, runs it, and handles interrupts."""

import asyncio
import contextlib
import dataclasses
import functools
import signal
from collections.abc import Sequence
from pathlib import Path

from .. import __version__
from ..apis import ADAPTERS, strangers
from ..apis.adapter import UPGRADE
from ..cluster.crds import caveats
from ..engine.sharing import apis_in_view
from ..errors import SuiteError, UsageError
from ..reports.folder import OutputFolder
from ..runs.admission import Admission
from ..runs.deploying import why_not
from ..runs.endings import ignore_interrupts, interrupt_once
from ..runs.options import Options
from ..runs.plan import RunPlan, read_config
from ..runs.session import prepare
from .account import Account
from .campaign import Campaign
from .cases import Cases
from .kinds import KINDS, OF_WORKLOADS
from .players import start_players
from .saving import Shelf
from .search import random_plans
from .sweep import workload_of
from .triage import Triage
from .variations import Variations

DEFAULT_OUT = Path("conformance-findings")

_say = functools.partial(print, flush=True)


def explore(options: Options, mode: str, budget: float, seed: int, kinds: Sequence[str] = ()) -> int:
    """Runs an exploration, and returns the exit code.

    `mode` is sweep, search or both. `kinds` narrow the sweep.
    """
    config = read_config(options)
    files = [ADAPTERS[api].fixtures / "workloads.feature" for api in apis_in_view(options.api or config.api)]
    # Every shard records every workload, and the plans that come of them are shared out.
    shard = options.shard
    run = RunPlan(dataclasses.replace(options, paths=files, shard=None), config=config)
    no_upgrades = why_not(run.implementation, run.apis[0], UPGRADE)
    if no_upgrades and "upgrades" in kinds:
        raise UsageError(f"--kind upgrades: {no_upgrades}")
    is_narrowed = bool(kinds) or run.selection.filters
    kinds = () if mode == "search" else kinds or (OF_WORKLOADS if is_narrowed else KINDS)
    kinds = [kind for kind in kinds if kind != "upgrades" or not no_upgrades]
    interrupt_once()
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(OutputFolder.open(options.out, DEFAULT_OUT))
        for line in caveats(run.crds, run.cluster.kind):
            _say(line)
        setup = prepare(run, stack, may_upgrade="upgrades" in kinds)
        judged = {api: _judged_features(api, run.claims[api]) for api in run.apis}
        workloads = [
            workload_of(job.scenario, judged[job.scenario.api])
            for job in run.jobs
            if run.decides(job.scenario) and set(kinds).intersection(OF_WORKLOADS)
        ]
        cases = Cases(kinds, seed, shard)
        for api in run.apis:
            cases.add_variations(Variations(api, run.claims[api], judged[api], run.crds))
        search_seed = seed * shard.count + shard.index if shard else seed
        searches = [
            random_plans(api, run.claims[api], judged[api], search_seed, setup.scratch)
            for api in run.apis
            if mode == "search" or (mode == "both" and not is_narrowed)
        ]
        if not workloads and not searches and not cases.total.size:
            raise SuiteError("no workload matches these options" + f" in shard {shard}" * bool(shard))
        players = stack.enter_context(
            start_players(
                setup,
                # Plans wait even more than scenarios do: each ends in a long silence.
                Admission.of(options.jobs, setup.cluster.kind, idleness=1.5),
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
            **({"shard": dataclasses.asdict(shard)} if shard else {}),
        }
        shelf = Shelf(folder, lambda api: run.rerun.flags(api, options.mutant))
        campaign = Campaign(players, Triage(players.replay, shelf, _say), workloads, searches, cases)
        account = Account(campaign, shelf, facts)
        part = f", as shard {shard}" if shard else ""
        _say(f"Exploring {', '.join(run.apis)} for up to {budget:g} s, with seed {seed}{part}")
        trouble = asyncio.run(_until_interrupted(campaign, account, budget))
        summary, code = account.finish(trouble)
        _say(summary)
    return code


def _judged_features(api: str, claims: set[str]) -> tuple[str, ...]:
    asking_more = dict.fromkeys([*ADAPTERS[api].goal_features, strangers.FEATURE])
    return tuple(name for name in asking_more if name in claims)


async def _until_interrupted(campaign: Campaign, account: Account, budget: float) -> str:
    """Runs the campaign until it ends or a signal comes. Returns why it ended early, if it did."""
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
