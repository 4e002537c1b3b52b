"""Steps on pods: how the nodes treat them, their accidents, and their fate."""

from sandbox_conformance.apis.pods import list_pods
from sandbox_conformance.apis.values import on_a_node, one_of
from sandbox_conformance.cluster import Start, statuses
from sandbox_conformance.history import key_of
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    PODS,
    Choice,
    Chosen,
    Eventually,
    PodsRef,
    State,
    Steps,
    Then,
    World,
    accepts,
)

steps = Steps()

START = Choice("start")
ACCIDENT = Choice("accident")
STARTS = {start.value: start for start in Start if start is not Start.UNSCHEDULED}


def a_start(state: str) -> None:
    one_of(*STARTS)(state)


@steps.when("new pods {start}")
def new_pods(world: World, start: Chosen) -> None:
    start(world)


@START.wording("stay pending")
def pending(world: World) -> None:
    """They wait for a node."""
    world.treat_new_pods(start=Start.UNSCHEDULED, stuck_in="")


@START.wording("run but stay unready")
def unready(world: World) -> None:
    world.treat_new_pods(start=Start.UNREADY, stuck_in="")


@START.wording("get stuck in {word}")
def stuck(world: World, reason: str) -> None:
    """They have an address, and are Running in CrashLoopBackOff, else Pending, as in ImagePullBackOff."""
    world.treat_new_pods(start=statuses.start_that_ends_in(reason), stuck_in=reason)


@START.wording("take {int} second(s) to start")
def slow(world: World, seconds: int) -> None:
    world.treat_new_pods(start=Start.READY, delay=seconds)


@START.wording("start on node {word}")
@accepts(on_a_node)
def on_node(world: World, node: str) -> None:
    world.treat_new_pods(start=Start.READY, node=node)


@START.wording("are younger than {pods}")
def younger(world: World, ref: PodsRef) -> None:
    """Waits until a new pod would get a later creation time, which holds whole seconds."""
    world.outwait(world.select(ref))


@steps.when("the waiting pods become ready")
def start_waiting_pods(world: World) -> None:
    """They become ready all at once. Later pods start normally."""
    world.treat_new_pods(start=Start.READY, delay=0)
    waiting = [
        pod for pod in world.state.all(PODS) if not objects.pod_dead(pod) and not objects.pod_ready(pod)
    ]
    world.on_pods(waiting, world.pods.advance)


@steps.when("{pods} {accident}")
def befall(world: World, ref: PodsRef, accident: Chosen) -> None:
    accident(world, pods=world.select(ref))


@ACCIDENT.wording("vanish(es)")
def vanish(world: World, *, pods: list[Obj]) -> None:
    """Deleted by force, so it is never seen terminating for long."""
    for pod in pods:
        if world.state.current(pod):
            world.delete(PODS, key_of(pod), gracePeriodSeconds=0)


@ACCIDENT.wording("is/are slow to terminate")
def slow_to_terminate(world: World, *, pods: list[Obj]) -> None:
    """Once deleted, it runs on, and stays until it is told to finish."""
    world.on_pods(pods, world.pods.hold_termination)


@ACCIDENT.wording("finish(es) terminating")
def finish_terminating(world: World, *, pods: list[Obj]) -> None:
    world.on_pods(pods, world.pods.finish_termination)


@ACCIDENT.wording("fail(s)")
def fail(world: World, *, pods: list[Obj]) -> None:
    """Phase Failed."""
    world.on_pods(pods, lambda pod: world.pods.finish(pod, "Failed"))


@ACCIDENT.wording("run(s) to completion")
def succeed(world: World, *, pods: list[Obj]) -> None:
    """Phase Succeeded."""
    world.on_pods(pods, lambda pod: world.pods.finish(pod, "Succeeded"))


@ACCIDENT.wording("is/are evicted")
def evict(world: World, *, pods: list[Obj]) -> None:
    """By its kubelet: phase Failed with the reason Evicted. It is not deleted."""
    world.on_pods(pods, world.pods.evict)


@ACCIDENT.wording("crash(es) and restart(s)")
def crash(world: World, *, pods: list[Obj]) -> None:
    """It crashes once, whatever its restart policy, and is unready in between."""
    world.on_pods(pods, world.pods.crash)


@ACCIDENT.wording("turn(s) unready")
def turn_unready(world: World, *, pods: list[Obj]) -> None:
    world.on_pods(pods, lambda pod: world.pods.set_ready(pod, False))


@ACCIDENT.wording("turn(s) ready")
def turn_ready(world: World, *, pods: list[Obj]) -> None:
    world.on_pods(pods, lambda pod: world.pods.set_ready(pod, True))


@ACCIDENT.wording("get(s) stuck in {word}")
def get_stuck(world: World, reason: str, *, pods: list[Obj]) -> None:
    """Its containers wait with that reason, such as CrashLoopBackOff."""
    world.on_pods(pods, lambda pod: world.pods.set_waiting(pod, reason))


@ACCIDENT.wording("is/are {word} on node {word}")
@accepts(a_start, on_a_node)
def place(world: World, state: str, node: str, *, pods: list[Obj]) -> None:
    """For unscheduled pods: pending has no address yet, unready has one, and ready is ready."""
    world.on_pods(pods, lambda pod: world.pods.advance(pod, STARTS[state], node))


@ACCIDENT.wording("is/are refused a node as {word}")
def refuse_to_schedule(world: World, reason: str, *, pods: list[Obj]) -> None:
    """PodScheduled is False with that reason, such as Unschedulable."""
    world.on_pods(pods, lambda pod: world.pods.mark_unschedulable(pod, reason))


@steps.when("we note {pods}")
def note(world: World, ref: PodsRef) -> None:
    """Later steps can call it "that pod"."""
    world.select(ref)


@steps.then("{pods} is/are idle( again)")
def idle_again(world: World, ref: PodsRef) -> Then:
    """The same pod, not a namesake, is idle in its pool."""

    def check(state: State, pods: list[Obj]) -> str | None:
        pools = map(key_of, state.all(world.adapter.nouns["pool"]))
        idle = [pod for pool in pools for pod in world.adapter.idle_pods(state, pool)]
        missing = {objects.uid(pod) for pod in pods} - {objects.uid(pod) for pod in idle}
        return f"the idle pods are {list_pods(idle)}" if missing else None

    return Eventually(ref, check)
