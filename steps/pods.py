"""Steps on pods: how the nodes treat them, their accidents, and their fate."""

import sys
from collections.abc import Callable

from sandbox_conformance.apis.pods import list_pods, pod_state, short
from sandbox_conformance.apis.values import breakable
from sandbox_conformance.cluster import Start
from sandbox_conformance.history import key_of
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    PODS,
    Eventually,
    Never,
    PodsRef,
    State,
    Steps,
    Then,
    World,
    accepts,
)

steps = Steps()


@steps.when("new pods stay pending")
def new_pods_pending(world: World) -> None:
    """They wait for a node."""
    world.treat_new_pods(start=Start.UNSCHEDULED)


@steps.when("new pods run but stay unready")
def new_pods_unready(world: World) -> None:
    world.treat_new_pods(start=Start.UNREADY)


@steps.when("new pods take {int} second(s) to start")
def new_pods_slow(world: World, seconds: int) -> None:
    world.treat_new_pods(start=Start.READY, delay=seconds)


@steps.when("new pods are younger than {pods}")
def new_pods_younger(world: World, ref: PodsRef) -> None:
    """By their creation times, which hold whole seconds."""
    world.outwait(world.select(ref))


@steps.when("the waiting pods become ready")
def start_waiting_pods(world: World) -> None:
    """All at once. Later pods start normally."""
    world.treat_new_pods(start=Start.READY, delay=0)
    waiting = [
        pod for pod in world.state.all(PODS) if not objects.pod_dead(pod) and not objects.pod_ready(pod)
    ]
    world.on_pods(waiting, world.pods.advance)


@steps.when("{pods} is/are deleted")
def delete(world: World, ref: PodsRef) -> None:
    for pod in world.select(ref):
        if world.state.current(pod):
            world.delete(PODS, key_of(pod))


@steps.when("{pods} vanish(es)")
def vanish(world: World, ref: PodsRef) -> None:
    """Deleted by force, so it is never seen terminating for long."""
    for pod in world.select(ref):
        if world.state.current(pod):
            world.delete(PODS, key_of(pod), gracePeriodSeconds=0)


@steps.when("{pods} is/are slow to terminate")
def slow_to_terminate(world: World, ref: PodsRef) -> None:
    """Once deleted, it stays until it is told to finish."""
    world.on_pods(world.select(ref), world.pods.hold_termination)


@steps.when("{pods} finish(es) terminating")
def finish_terminating(world: World, ref: PodsRef) -> None:
    world.on_pods(world.select(ref), world.pods.finish_termination)


@steps.when("{pods} fail(s)")
def fail(world: World, ref: PodsRef) -> None:
    """Phase Failed."""
    world.on_pods(world.select(ref), lambda pod: world.pods.finish(pod, "Failed"))


@steps.when("{pods} run(s) to completion")
def succeed(world: World, ref: PodsRef) -> None:
    """Phase Succeeded."""
    world.on_pods(world.select(ref), lambda pod: world.pods.finish(pod, "Succeeded"))


@steps.when("{pods} turn(s) unready")
def turn_unready(world: World, ref: PodsRef) -> None:
    world.on_pods(world.select(ref), lambda pod: world.pods.set_ready(pod, False))


@steps.when("{pods} turn(s) ready")
def turn_ready(world: World, ref: PodsRef) -> None:
    world.on_pods(world.select(ref), lambda pod: world.pods.set_ready(pod, True))


@steps.when("{pods} get(s) stuck in {word}")
def get_stuck(world: World, ref: PodsRef, reason: str) -> None:
    """Its containers wait with that reason, such as CrashLoopBackOff."""
    world.on_pods(world.select(ref), lambda pod: world.pods.set_waiting(pod, reason))


@steps.when("we note {pods}")
def note(world: World, ref: PodsRef) -> None:
    """Makes it "that pod"."""
    world.select(ref)


def _each(holds: Callable[[Obj | None], bool]) -> Callable[[State, list[Obj]], str | None]:
    def check(state: State, pods: list[Obj]) -> str | None:
        wrong = [pod for pod in pods if not holds(state.current(pod))]
        states = (f"{short(objects.name(pod))} is {pod_state(state.current(pod))}" for pod in wrong[:6])
        return ", ".join(states) or None

    return check


def _never_count(world: World, counts: Callable[[Obj], bool], allowed: range) -> Then:
    def check(state: State, _: object) -> str | None:
        pods = state.all(PODS)
        return None if sum(map(counts, pods)) in allowed else f"the pods are {list_pods(pods)}"

    return Never(world.scene, check)


@steps.then("never more than {int} pod(s) exist(s)")
def never_more_exist(world: World, most: int) -> Then:
    """Terminating pods count too."""
    return _never_count(world, lambda pod: True, range(most + 1))


@steps.then("never more than {int} pod(s) is/are terminating")
def never_more_terminating(world: World, most: int) -> Then:
    return _never_count(world, objects.terminating, range(most + 1))


@steps.then("never fewer than {int} pod(s) is/are ready")
@accepts(breakable)
def never_fewer_ready(world: World, least: int) -> Then:
    return _never_count(world, objects.pod_ready, range(least, sys.maxsize))


@steps.then("{pods} go(es) away")
def go_away(world: World, ref: PodsRef) -> Then:
    return Eventually(ref, _each(lambda pod: pod is None))


@steps.then("{pods} is/are never deleted")
def never_deleted(world: World, ref: PodsRef) -> Then:
    return Never(ref, _each(lambda pod: pod is not None and not objects.terminating(pod)))


@steps.then("{pods} is/are idle( again)")
def idle_again(world: World, ref: PodsRef) -> Then:
    """The very same pod, in the default pool."""
    pool = world.key("pool")

    def check(state: State, pods: list[Obj]) -> str | None:
        idle = world.adapter.idle_pods(state, pool)
        missing = {objects.uid(pod) for pod in pods} - {objects.uid(pod) for pod in idle}
        return f"the idle pods are {list_pods(idle)}" if missing else None

    return Eventually(ref, check)
