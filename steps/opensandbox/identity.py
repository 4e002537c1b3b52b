"""Steps on the label that names a pod's sandbox."""

from sandbox_conformance.apis.opensandbox import identity, wire
from sandbox_conformance.apis.opensandbox.wire import SANDBOXES
from sandbox_conformance.apis.pods import listing, short
from sandbox_conformance.authoring import Ref, State, Steps, World
from sandbox_conformance.engine.expectations import Past, Unmet
from sandbox_conformance.history import replay
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj

steps = Steps("opensandbox")


@steps.then("the pods of {sandbox} carry its identity label")
def carry_label(world: World, ref: Ref) -> None:
    """The name itself up to 63 characters; beyond that, any one value that no other sandbox has."""
    world.eventually_of(ref, identity.labelled_as)


@steps.then("the pods of {sandbox} had their label before they were granted")
def labelled_first(world: World, ref: Ref) -> None:
    """Every grant since the scenario began."""
    world.last_seen(ref)

    def judge(past: Past) -> None:
        for change, state in replay(past.history):
            if change.resource == SANDBOXES and objects.name(change.obj) == world.key(ref)[1]:
                for name in wire.newly_granted(change.before, change.after):
                    pod = wire.pod_named(state, change.obj, name)
                    if pod and not identity.fits(wire.identity(pod), change.obj):
                        raise Unmet(
                            f"{short(name)} was granted with the label {wire.identity(pod)!r}", change
                        )

    world.expect.afterwards(judge)


@steps.then("the pods of {pool} carry its name label")
def carry_pool_label(world: World, ref: Ref) -> None:
    """By the same rule."""
    world.eventually_of(ref, identity.pool_labelled)


@steps.then("an idle pod carries an identity label")
def idle_labelled(world: World) -> None:
    def check(state: State) -> str | None:
        return (
            None
            if any(map(wire.identity, world.adapter.idle_pods(state, world.key("pool"))))
            else "none does"
        )

    world.eventually(check)


@steps.then("no idle pod carries an identity label")
def idle_unlabelled(world: World) -> None:
    def check(state: State) -> str | None:
        labelled: list[Obj] = list(filter(wire.identity, world.adapter.idle_pods(state, world.key("pool"))))
        return (
            listing(f"{objects.name(pod)} is labelled {wire.identity(pod)}" for pod in labelled)
            if labelled
            else None
        )

    world.eventually(check)


@steps.then("each labelled pod is granted or unlabelled within {int} seconds of the first refusal")
def rolled_back(world: World, seconds: int) -> None:
    """A retry may label it again; it must have been seen without the label in between."""
    fault = world.last_fault

    def judge(past: Past) -> None:
        stays = identity.idle_label_periods(past.replay(), until=past.span.ended)
        if not stays:
            world.expect.doubts.append("no pod was labelled, so there was nothing to undo")
        for change, ended in stays:
            took = ended - max(change.at, fault.fired[0])
            try:
                world.expect.within(
                    seconds, took, f"unlabelling the idle pod {short(objects.name(change.obj))}"
                )
            except Unmet as unmet:
                raise Unmet(f"{unmet} or more", change) from None

    world.expect.wait_or_doubt(lambda state: None if fault.fired else "no write was refused")
    if fault.fired:
        world.expect.wait_until(fault.fired[0] + 2.5 * seconds)
        world.expect.afterwards(judge)
