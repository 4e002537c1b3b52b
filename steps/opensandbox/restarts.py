"""Steps on recycling by restart."""

import math

from sandbox_conformance.apis.opensandbox import restarts
from sandbox_conformance.apis.opensandbox.exec_stand_in import Exec, ExecStandIn
from sandbox_conformance.apis.pods import listing, short
from sandbox_conformance.apis.values import one_of, read_rows
from sandbox_conformance.errors import SuiteError, unknown
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    PODS,
    Choice,
    Chosen,
    Eventually,
    Found,
    PodsRef,
    State,
    Steps,
    Then,
    World,
    accepts,
)

steps = Steps("opensandbox")

BEHAVIOUR = Choice("restart behaviour")


def _execs(world: World) -> ExecStandIn:
    execs = world.stand_in("exec")
    assert isinstance(execs, ExecStandIn)
    return execs


def _container(pod: Obj, called: str) -> str:
    if (name := restarts.container(pod, called)) not in restarts.containers(pod):
        raise SuiteError(unknown("container", called, restarts.containers(pod)))
    return name


@steps.when("the containers {restart behaviour}")
def containers_behave(world: World, behaviour: Chosen) -> None:
    """Applies to every pod. By default any command restarts its container at once."""
    behaviour(world)


@BEHAVIOUR.wording("called {string} are slow to restart", "opensandbox")
def slow_to_restart(world: World, called: str) -> None:
    """Their restarts wait for the step "the containers finish restarting"."""
    pods = world.state.all(PODS)
    having = [pod for pod in pods if restarts.container(pod, called) in restarts.containers(pod)]
    _execs(world).slow.update([_container(pod, called) for pod in having or pods] or [called])


@BEHAVIOUR.wording("finish restarting", "opensandbox")
def finish_restarts(world: World) -> None:
    """The slow containers that were sent a command restart now."""
    world.run(_execs(world).finish())


@BEHAVIOUR.wording("ignore every command", "opensandbox")
def ignore_all(world: World) -> None:
    _execs(world).ignored = math.inf


@BEHAVIOUR.wording("ignore their first command", "opensandbox")
def ignore_first(world: World) -> None:
    _execs(world).ignored = 1


class _ContainerNames(tuple[str, ...]):
    def __contains__(self, name: object) -> bool:
        return True


def _restarted_or_not(table: dict[str, str]) -> None:
    read_rows(dict.fromkeys(table, one_of("restarted", "untouched")), table)


@steps.then(
    "the containers of {pods} are", keys=_ContainerNames(["a container's name", '"main" for the first'])
)
@accepts(_restarted_or_not)
def containers_are(world: World, ref: PodsRef, table: dict[str, str]) -> Then:
    """Each is "restarted" or "untouched" since the pod was last granted."""
    selected = world.select(ref)
    granted = [restarts.grants_of(world.state, pod) for pod in selected]

    def check(state: State, pods: list[Obj]) -> str | None:
        for pod, grants in zip(pods, granted, strict=True):
            if not grants or not state.life(pod):
                return f"pod {short(objects.name(pod))} has never been granted"
            fresh = restarts.restarted_since(state, pod, grants[-1].version)
            seen = {name: "restarted" if _container(pod, name) in fresh else "untouched" for name in table}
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
