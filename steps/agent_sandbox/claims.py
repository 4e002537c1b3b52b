"""Steps on which sandbox a claim gets."""

from sandbox_conformance.apis.agent_sandbox import checks, wire
from sandbox_conformance.apis.agent_sandbox.wire import CLAIMS
from sandbox_conformance.apis.pods import short
from sandbox_conformance.apis.values import on_a_node
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    PODS,
    Eventually,
    Every,
    Never,
    Ref,
    State,
    Steps,
    Then,
    World,
    accepts,
)

from .pools import give_up_if_grace_ran_out

steps = Steps("agent-sandbox")


@steps.when("{claim} has chosen within the members' grace period")
def chosen_in_time(world: World, ref: Ref) -> None:
    """Inconclusive if the pool has dropped a stuck member by then, so that the claim could not choose it."""
    world.judge(Eventually(ref, checks.bound))
    give_up_if_grace_ran_out(world)


def _has(world: World, state: State, claim: Obj, wanted: Ref) -> str | None:
    name = wire.bound_name(claim)
    if name in ("", world.key(wanted)[1]):
        return checks.bound(state, claim)
    aliases = [f'"{alias}"' for alias, real in world.names.items() if real == name]
    return f"it has sandbox {aliases[-1] if aliases else short(name)}"


@steps.then("{claim} gets {sandbox}")
def gets(world: World, ref: Ref, wanted: Ref) -> Then:
    """It names and owns that sandbox, ready or not."""
    return Eventually(ref, lambda state, claim: _has(world, state, claim, wanted))


@steps.then("{claim} keeps {sandbox}")
def keeps(world: World, ref: Ref, wanted: Ref) -> list[Then]:
    """At every version, it names and owns that sandbox."""
    return [gets(world, ref, wanted), Never(ref, lambda state, claim: _has(world, state, claim, wanted))]


@steps.then("{claim} starts warm")
def starts_warm(world: World, ref: Ref) -> Then:
    """It becomes ready on a former member of the pool."""
    return Eventually(
        ref, lambda state, claim: checks.started(state, claim, True) or checks.ready(state, claim)
    )


@steps.then("{claim} starts cold")
def starts_cold(world: World, ref: Ref) -> Then:
    """It gets a sandbox that was made for it, ready or not."""
    return Eventually(ref, lambda state, claim: checks.started(state, claim, False))


@steps.then("every claim becomes ready, at least {int} of them warm")
def all_ready(world: World, least: int) -> Then:
    def check(state: State, claims: list[Obj]) -> str | None:
        warm = 0
        for each in claims:
            claim = state.current(each)
            if claim is None:
                return f'claim "{objects.name(each)}" is gone'
            if observed := checks.ready(state, claim):
                return f'claim "{objects.name(claim)}": {observed}'
            warm += checks.started(state, claim, True) is None
        return None if warm >= least else f"{warm} started warm"

    return Eventually(Every(CLAIMS), check)


@steps.then("{claim} gets a sandbox on node {word}")
@accepts(on_a_node)
def gets_on_node(world: World, ref: Ref, node: str) -> Then:
    def check(state: State, claim: Obj) -> str | None:
        pods = wire.pods_of(state, claim)
        if [objects.dig(pod, "spec", "nodeName") for pod in pods] == [world.site.nodes[node]]:
            return checks.bound(state, claim)
        return f"its pod is {', '.join(world.adapter.describe(PODS, pod) for pod in pods) or 'missing'}"

    return Eventually(ref, check)
