"""Steps on recycling by restart."""

import math

from sandbox_conformance.apis.opensandbox import OPENSANDBOX, manifests, restarts, values
from sandbox_conformance.apis.opensandbox.exec_stand_in import Exec, ExecStandIn
from sandbox_conformance.apis.opensandbox.wire import POOLS
from sandbox_conformance.apis.pods import listing, short
from sandbox_conformance.apis.tables import merged
from sandbox_conformance.apis.values import one_of, rows
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    Eventually,
    Found,
    PodsRef,
    Ref,
    State,
    Steps,
    Then,
    World,
    accepts,
)

from ..objects import idle_count

steps = Steps("opensandbox")


def _execs(world: World) -> ExecStandIn:
    if "execs" not in world.notes:
        world.notes["execs"] = ExecStandIn(world.site.client, world.pods)
        world.answer_for_kubelet("exec", world.notes["execs"].answer)
    execs: ExecStandIn = world.notes["execs"]
    return execs


@steps.given("{pool} that recycles its {int} pod(s) by restart", keys=restarts.SETTINGS)
@accepts(rows(restarts.SETTINGS))
def restarting_pool(world: World, ref: Ref, count: int, table: dict[str, str]) -> None:
    """Its pods are ready, with the containers "main" and "logger". An exec restarts its container."""
    _execs(world)
    size = manifests.pool_patch({"buffer": f"0 to {count}", "size": str(count)}, {})
    world.create(POOLS, world.key(ref), OPENSANDBOX.pool_manifest(merged(size, restarts.pool_patch(table))))
    world.judge(idle_count(world, ref, count))


@steps.when("container {string} is slow to restart")
@accepts(lambda name: one_of(*restarts.CONTAINERS)(name))
def slow_to_restart(world: World, name: str) -> None:
    """In every pod, until the slow containers restart."""
    _execs(world).slow.add(name)


@steps.when("the slow containers restart")
def finish_restarts(world: World) -> None:
    """Those that were sent a command."""
    world.run(_execs(world).finish())


@steps.when("containers ignore every command")
def ignore_all(world: World) -> None:
    _execs(world).ignored = math.inf


@steps.when("containers ignore their first command")
def ignore_first(world: World) -> None:
    _execs(world).ignored = 1


@steps.then("the containers of {pods} are", keys=restarts.CONTAINERS)
@accepts(rows(values.CONTAINERS))
def containers_are(world: World, ref: PodsRef, table: dict[str, str]) -> Then:
    """Each is "restarted" or "untouched" since the pod was last granted."""
    selected = world.select(ref)
    granted = [restarts.grants_of(world.state, pod) for pod in selected]

    def check(state: State, pods: list[Obj]) -> str | None:
        for pod, grants in zip(pods, granted, strict=True):
            if not grants or not state.life(pod):
                return f"pod {short(objects.name(pod))} has never been granted"
            fresh = restarts.restarted_since(state, pod, grants[-1].version)
            seen = {name: "restarted" if name in fresh else "untouched" for name in table}
            if seen != table:
                return ", ".join(f"{name} is {word}" for name, word in seen.items())
        return None

    return Eventually(selected, check)


@steps.then("containers are sent only the command {string}")
def sent_command(world: World, command: str) -> Then:
    def check(state: State, log: list[Exec]) -> str | None:
        sent = {each.command for each in log}
        return None if sent == {command} else f"the commands were: {listing(sorted(sent))}"

    execs = _execs(world)
    return Eventually(Found(lambda state: list(execs.log), "no command was sent"), check)
