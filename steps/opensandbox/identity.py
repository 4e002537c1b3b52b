"""Steps on the label that names a pod's sandbox."""

from collections.abc import Iterator

from sandbox_conformance.apis.opensandbox import identity, wire
from sandbox_conformance.apis.opensandbox.wire import POOLS, SANDBOXES
from sandbox_conformance.apis.pods import short
from sandbox_conformance.gateway import Fault
from sandbox_conformance.history import key_of
from sandbox_conformance.kube import objects
from sandbox_conformance.step_kit import (
    LAST_FAULT,
    Blamed,
    Delay,
    Eventually,
    Found,
    NeverInSpan,
    Past,
    Ref,
    Steps,
    Then,
    Within,
    World,
    varies,
)

steps = Steps("opensandbox")


def _of_pool_or_sandbox(ref: Ref) -> str:
    if ref.resource not in (POOLS, SANDBOXES):
        raise ValueError("only a pool or a sandbox labels its pods")
    return ref.noun


@steps.then("the pods of {object} carry its identity label")
@varies(_of_pool_or_sandbox)
def carry_label(world: World, ref: Ref) -> Then:
    """The label is the name, up to 63 characters.

    Beyond that it is any one value that no other of its kind has.
    """
    return Eventually(ref, identity.pool_labelled if ref.resource == POOLS else identity.labelled_as)


@steps.then("the pods of {sandbox} had their label before they were granted")
def labelled_first(world: World, ref: Ref) -> Then:
    """Judged for every grant since the scenario began."""
    key = world.key(ref)

    def check(past: Past, granted: object) -> str | None:
        for change, state in past.replay(from_the_beginning=True):
            if change and change.resource == SANDBOXES and key_of(change.obj) == key:
                for name in wire.newly_granted(change.before, change.after):
                    pod = wire.pod_named(state, change.obj, name)
                    if pod and not identity.fits(wire.identity(pod), change.obj):
                        return Blamed(
                            f"{short(name)} was granted with the label {wire.identity(pod)!r}", change
                        )
        return None

    grants = Found(
        lambda state: wire.allocation(state.get(SANDBOXES, key)).granted, f"{ref} was granted no pod"
    )
    return NeverInSpan(grants, check)


@steps.then("each labelled pod is granted or unlabelled within {int} seconds of the first refusal")
def rolled_back(world: World, seconds: int) -> Then:
    """A retry may label it again; it must have been seen without the label in between."""

    def delays(past: Past, fault: Fault) -> Iterator[Delay]:
        for change, ended in identity.idle_label_periods(past.replay(), until=past.ended):
            took = max(0, ended - max(change.made_at, fault.fired[0]))
            yield Delay(f"unlabelling the idle pod {short(objects.name(change.obj))}", took, change)

    return Within(LAST_FAULT, seconds, delays, until=lambda state, fault: fault.fired[0] + 2.5 * seconds)
