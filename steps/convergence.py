"""Steps on the end that every scenario should come to, whatever happened in it."""

import time

from sandbox_conformance.apis.goals import first_shortfall
from sandbox_conformance.apis.pods import short
from sandbox_conformance.authoring import State, Steps, World
from sandbox_conformance.engine.expectations import Unmet
from sandbox_conformance.history import Change
from sandbox_conformance.kube import objects

steps = Steps()


@steps.then("every object reaches its desired state")
def desired_state(world: World) -> None:
    """As far as core and the scenario's own features promise it. `spec` lists the goals."""
    world.eventually(lambda state: first_shortfall(state, world.adapter.goals, world.features))


@steps.then("nothing is leaked")
def no_leak(world: World) -> None:
    """Each object that the controller created has a controlling owner, which exists or the suite gave it."""

    def is_our_doing(change: Change) -> bool:
        owner = objects.owner(change.obj)
        return change.version in world.rig.own_versions and (
            not change.before or bool(owner and owner != objects.owner(change.before))
        )

    def check(state: State) -> str | None:
        for resource in world.rig.recorder.resources:
            for obj in state.all(resource):
                owner = objects.owner(obj)
                is_ours = any(map(is_our_doing, state.life(obj)))
                if not is_ours and not (owner and state.current({"metadata": owner})):
                    return f"leak: {resource.kind} {short(objects.name(obj))} has no owner"
        return None

    world.eventually(check)


@steps.then("the controller stops writing")
def stops_writing(world: World) -> None:
    """For as long as a "never" is watched. Events and leases do not count."""
    limits, began = world.rig.setup.limits, time.monotonic()
    while True:
        writes = [call for call in world.rig.gateway.calls if call.is_write and not call.is_chatter]
        # After a restart it has to catch up, and then needs watching anew.
        restarted = world.rig.controller_started
        if writes and writes[-1].at > max(began, restarted) + limits.patience:
            raise Unmet(f"keeps-writing: it still writes after {limits.patience:g} s", writes[-1])
        stirred = max(world.expect.stimulus, restarted, *(call.at for call in writes[-1:]))
        silent_until = stirred + limits.never
        if time.monotonic() >= silent_until:
            return
        world.expect.wait_until(silent_until)
