"""Steps on what the controller makes: pods, services, volumes and network policies."""

from sandbox_conformance.apis.agent_sandbox import checks, readers, values
from sandbox_conformance.apis.pods import list_pods
from sandbox_conformance.apis.values import rows
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import SERVICES
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    Eventually,
    Ref,
    State,
    Steps,
    Then,
    World,
    accepts,
)

steps = Steps("agent-sandbox")

_NO_POLICY = "it does not own exactly one network policy"


@steps.then("{sandbox} has a headless service for its pod alone")
def has_service(world: World, ref: Ref) -> Then:
    """It owns the service, and reports its name and DNS name."""
    return Eventually(ref, checks.has_service)


@steps.then("the service of {sandbox} has the ports {string}")
def service_ports(world: World, ref: Ref, ports: str) -> Then:
    def check(state: State, sandbox: Obj) -> str | None:
        found = [readers.service_ports(each) for each in state.owned_by(SERVICES, sandbox)]
        return None if found == [ports] else f"its services have the ports {found}"

    return Eventually(ref, check)


@steps.then("the pod of {object} uses its own volume {string}")
def mounts(world: World, ref: Ref, volume: str) -> Then:
    """The volume is the one PersistentVolumeClaim that the sandbox has ever owned."""
    return Eventually(ref, lambda state, obj: checks.mounts(state, obj, volume))


@steps.then("the network policy of {template} selects the pods of {object}")
def policy_selects(world: World, ref: Ref, owner: Ref) -> Then:
    return _policy_selects(world, ref, owner, wanted=True)


@steps.then("the network policy of {template} selects no pod of {object}")
def policy_spares(world: World, ref: Ref, owner: Ref) -> Then:
    return _policy_selects(world, ref, owner, wanted=False)


def _policy_selects(world: World, ref: Ref, owner: Ref, wanted: bool) -> Then:
    def check(state: State, template: Obj) -> str | None:
        policy = checks.policy_of(state, template)
        if policy is None:
            return _NO_POLICY
        selector = objects.dig(policy, "spec", "podSelector", default={})
        found = checks.selected(state, selector, objects.namespace(policy))
        pods = world.adapter.pods_of(state, owner.resource, world.key(owner))
        fits = pods and all((pod in found) == wanted for pod in pods)
        return None if fits else f"it selects {list_pods(found)}; {owner} has {list_pods(pods)}"

    return Eventually(ref, check)


@steps.then("the network policy of {template} allows", keys=readers.POLICY_KEYS)
@accepts(rows(values.POLICY))
def policy_allows(world: World, ref: Ref, table: dict[str, str]) -> Then:
    """This is judged from the policy's rules. No traffic is sent."""

    def check(state: State, template: Obj) -> str | None:
        policy = checks.policy_of(state, template)
        if policy is None:
            return _NO_POLICY
        return (
            ", ".join(filter(None, (readers.policy_difference(policy, *row) for row in table.items())))
            or None
        )

    return Eventually(ref, check)
