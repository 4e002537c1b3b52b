"""Steps that set the scene with sandboxes and claims."""

import math
import time

from sandbox_conformance.apis.agent_sandbox import checks, wire
from sandbox_conformance.apis.agent_sandbox.wire import CLAIMS, SANDBOXES
from sandbox_conformance.errors import SuiteError
from sandbox_conformance.step_kit import Eventually, Ref, Steps, World, accepts, gives_a_name

from ..making import SETTINGS, change

steps = Steps("agent-sandbox")


def _has_a_pod(ref: Ref) -> None:
    if ref.resource not in (SANDBOXES, CLAIMS):
        raise ValueError("only a sandbox or a claim is ready")


@steps.given("{object} is ready", keys=SETTINGS)
@accepts(_has_a_pod)
def create_ready(world: World, ref: Ref, table: dict[str, str]) -> None:
    """Creates a sandbox or a claim, and waits for it."""
    if ref.resource == CLAIMS:
        world.rest()  # or the controller may not have seen the pool's members yet
    world.edit.make([ref], table)
    world.judge(Eventually(ref, checks.ready))


@steps.when("the shutdown of {object} is put off")
def put_off(world: World, ref: Ref) -> None:
    """Moves the shutdown to ten minutes from now. It must not be due yet."""
    due = wire.expiry(world.last_seen(ref)) or math.inf
    if time.time() < due:
        change(world, ref, {"shutdown": "in 600 seconds"})
    if time.time() >= due:
        raise SuiteError("the machine was too slow to put the shutdown off before it was due")


@steps.given("{string} stands for the sandbox of {claim}")
@gives_a_name
def name_sandbox(world: World, alias: str, claim: Ref) -> None:
    world.judge(Eventually(claim, checks.bound))
    world.names[alias] = wire.bound_name(world.get(claim))
