"""Decides, once before a run, whether there is a controller to judge at all."""

import contextlib
import re
import time
from collections.abc import Iterable, Sequence

from ..apis import Adapter
from ..errors import SuiteError
from ..kube.resources import Resource
from .redaction import log_tail, redact
from .results import LAST_OUTPUT
from .rig import ControllerFailure, Rig, open_rig
from .scenario import Scenario
from .setup import Setup
from .stops import Unmet
from .world import World


def run_canary(setup: Setup, adapters: Sequence[Adapter], scenarios: Sequence[Scenario] = ()) -> list[str]:
    """Starts the controller on a few objects, and returns the names of the given APIs that it serves.

    Raises SuiteError if it serves none, or if a part that these scenarios need is switched off.
    """
    with open_rig(setup, adapters) as rig:
        world = World(rig, adapters[0])
        for adapter in adapters:
            for resource, obj in adapter.canary("canary"):
                world.create(resource, world.key("canary"), obj)
        if setup.cluster.kind == "existing":
            _check_untouched(world)
        try:
            rig.start_controller()
            _wait_for_write(rig)
            if len(adapters) > 1:
                with contextlib.suppress(Unmet):  # the scenarios will judge that
                    world.rest()
            served = [adapter for adapter in adapters if _asks_for(rig, adapter.required)]
            for adapter in served:
                _check_switched_on(rig, adapter, scenarios)
        except (SuiteError, ControllerFailure) as error:
            rig.controller.stop()
            if missing := rig.gateway.missing_permissions:
                error = SuiteError(f"{error}. Its roles lack: {', '.join(sorted(missing))}")
            tail = "".join(f"\n  {line}" for line in log_tail(rig))
            raise SuiteError(redact(rig, str(error)) + (LAST_OUTPUT + tail if tail else "")) from None
    if not served:
        raise SuiteError(f"the controller reads no object of {' or '.join(a.name for a in adapters)}")
    return [adapter.name for adapter in served]


def _asks_for(rig: Rig, kinds: Iterable[Resource]) -> bool:
    return any(call.target and call.target.is_a(kind) for kind in kinds for call in rig.gateway.calls)


def _check_switched_on(rig: Rig, adapter: Adapter, scenarios: Sequence[Scenario]) -> None:
    """Raises SuiteError if the scenarios need a part of the controller that a missing flag leaves off.

    A controller that reads any one kind of a part has that part, and is judged on it.
    """
    texts = {step.text for each in scenarios if each.api == adapter.name for step in each.steps}
    for flag, kinds in adapter.switched_on_by.items():
        mention = re.compile(rf"\b(?:{'|'.join(map(adapter.noun, kinds))})s?\b")
        is_needed, began = any(map(mention.search, texts)), time.monotonic()
        while is_needed and not _asks_for(rig, kinds):
            if rig.start_is_overdue(began):
                names = " or ".join(kind.kind for kind in kinds)
                raise SuiteError(
                    f"the controller reads no {names}, which the scenarios need; "
                    f"upstream's does so only with {flag}, so add that flag to the command"
                )
            rig.pause(0.05)


def _wait_for_write(rig: Rig) -> None:
    limit, began = rig.setup.limits.start, time.monotonic()
    while not any(call.is_write and not call.is_chatter for call in rig.gateway.calls):
        if rig.start_is_overdue(began):
            refused = [call for call in rig.gateway.calls if call.refusal]
            hint = f"; its last refused request was {refused[-1]}" if refused else ""
            raise SuiteError(
                f"the controller connected, but did nothing about a new sandbox in {limit:g} s{hint}"
            )
        rig.pause(0.05)


def _check_untouched(world: World) -> None:
    """Raises SuiteError if anything but the suite writes to the objects before the controller starts.

    Otherwise a controller that is installed in the cluster would pass for the one under test.
    """
    world.outlast_timers()
    for change in world.rig.recorder.changes:
        if change.version not in world.rig.own_versions:
            raise SuiteError(
                f"something in this cluster wrote to a {change.resource.kind} before the controller under "
                "test was started; stop the controller that is installed there"
            )
