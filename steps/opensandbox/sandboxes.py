"""Steps that make and change a BatchSandbox, and read what it reports."""

import math
import time

from sandbox_conformance.apis.opensandbox import OPENSANDBOX, checks, manifests, values, wire
from sandbox_conformance.apis.opensandbox.wire import SANDBOXES
from sandbox_conformance.apis.tables import differences, nested
from sandbox_conformance.apis.values import label_key, rows
from sandbox_conformance.errors import SuiteError
from sandbox_conformance.history import key_of
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    CutShort,
    Delay,
    Eventually,
    Every,
    Past,
    PodsRef,
    Ref,
    State,
    Steps,
    Then,
    Within,
    World,
    accepts,
)

steps = Steps("opensandbox")


def _manifest(world: World, mode: str, replicas: int, table: dict[str, str]) -> Obj:
    pool = None if mode == "direct" else world.key(table.get(manifests.POOL, "pool"))[1]
    return OPENSANDBOX.sandbox_manifest(replicas, pool, manifests.sandbox_patch(table))


@steps.given("{sandbox} is ready with {int} pod(s)", keys=manifests.SANDBOX_KEYS)
@accepts(rows(manifests.SANDBOX_SETTINGS))
def ready_sandbox(world: World, ref: Ref, replicas: int, table: dict[str, str]) -> None:
    create(world, ref, replicas, table)
    world.judge(becomes_ready(world, ref, replicas))


@steps.when("{sandbox} asks for {int} pod(s)", keys=manifests.SANDBOX_KEYS)
@accepts(rows(manifests.SANDBOX_SETTINGS))
def create(world: World, ref: Ref, replicas: int, table: dict[str, str]) -> None:
    """Creates it. It draws on the default pool unless it is direct, or the table names another."""
    world.create(SANDBOXES, world.key(ref), _manifest(world, ref.adjective, replicas, table))


@steps.when("{int} {adjective} sandboxes ask for {int} pod(s) each")
def create_many(world: World, count: int, mode: str, replicas: int) -> None:
    """All at once, named "s1", "s2" and so on."""
    manifest = _manifest(world, mode, replicas, {})
    world.create_all(SANDBOXES, {world.key(f"s{number + 1}"): manifest for number in range(count)})


@steps.when("{sandbox} is scaled to {int} pod(s)")
def scale(world: World, ref: Ref, replicas: int) -> None:
    world.patch(SANDBOXES, world.key(ref), nested("spec.replicas", replicas))


@steps.when("{sandbox} is changed", keys=manifests.SANDBOX_SETTINGS)
@accepts(rows(manifests.SANDBOX_SETTINGS))
def change(world: World, ref: Ref, table: dict[str, str]) -> None:
    if "expires" in table and wire.expiry(world.last_seen(ref)) < time.time() + 1:
        raise CutShort("the expiry time came before it could be changed")
    world.patch(SANDBOXES, world.key(ref), manifests.sandbox_patch(table))


@steps.then("{sandbox} becomes ready with {int} pod(s)")
def becomes_ready(world: World, ref: Ref, count: int) -> Then:
    """Exactly that many ready pods serve it, and its status says so."""
    return Eventually(ref, lambda state, sandbox: checks.ready_with(state, sandbox, count))


@steps.then("{sandbox} becomes ready without {pods}")
def ready_without(world: World, ref: Ref, pods: PodsRef) -> Then:
    """With all the pods that it asks for. A new pod of the same name is another pod."""

    def check(state: State, sandbox: Obj, old: list[Obj]) -> str | None:
        return checks.ready_with(state, sandbox, wire.replicas(sandbox)) or checks.lacks(state, sandbox, old)

    return Eventually((ref, pods), check)


@steps.then("every sandbox becomes ready with {int} pod(s)")
def all_become_ready(world: World, count: int) -> Then:
    def check(state: State, sandboxes: list[Obj]) -> str | None:
        for key in map(key_of, sandboxes):
            sandbox = state.get(SANDBOXES, key)
            if observed := checks.ready_with(state, sandbox, count) if sandbox else "it does not exist":
                return f'sandbox "{key[1]}": {observed}'
        return None

    return Eventually(Every(SANDBOXES), check)


@steps.then("{sandbox} reports", keys=manifests.SANDBOX_STATUS)
@accepts(rows(values.SANDBOX_STATUS))
def reports(world: World, ref: Ref, table: dict[str, str]) -> Then:
    """A condition that is absent reads as False."""
    return Eventually(ref, lambda state, sandbox: differences(manifests.SANDBOX_STATUS, sandbox, table))


@steps.then("the endpoints of {sandbox} are the addresses of its pods")
def endpoints(world: World, ref: Ref) -> Then:
    """In index order if direct, else in grant order."""
    return Eventually(ref, checks.endpoints_match)


@steps.then("the pods of {object} are built from its template")
def built_from_template(world: World, ref: Ref) -> Then:
    """With its labels, annotations and containers."""
    return Eventually(ref, checks.built_from_template)


@steps.then("the pods of {sandbox} are named and labelled by index")
def named_by_index(world: World, ref: Ref) -> Then:
    return Eventually(ref, checks.named_by_index)


@steps.then("the pods of {sandbox} run {string}")
def pods_run(world: World, ref: Ref, images: str) -> Then:
    """One image for each pod, in order, with commas between."""
    return Eventually(
        ref, lambda state, it: checks.run_images(wire.serving_pods(state, it), images.split(", "))
    )


@steps.then("only pod {int} of {sandbox} has the label {word}")
@accepts(lambda label: label_key(label))
def only_one_labelled(world: World, index: int, ref: Ref, label: str) -> Then:
    def check(state: State, sandbox: Obj) -> str | None:
        having = [
            wire.pod_index(pod) for pod in wire.serving_pods(state, sandbox) if label in objects.labels(pod)
        ]
        return None if having == [index] else f"the pods {having} have it"

    return Eventually(ref, check)


@steps.then("{sandbox} is deleted within {int} seconds of its expiry time")
def deleted_on_time(world: World, ref: Ref, seconds: int) -> list[Then]:
    """And not before that time."""
    sandbox = world.last_seen(ref)
    if (due := wire.expiry(sandbox)) == math.inf:
        raise SuiteError(f"{ref} has no expiry time")

    def check(state: State, _: object) -> str | None:
        return None if any(change.deletes for change in state.life(sandbox)) else "it is still there"

    def delays(past: Past, _: object) -> list[Delay]:
        return [past.delay("the deletion", each, due) for each in past.state.life(sandbox) if each.deletes]

    return [Eventually([sandbox], check, slack=max(due - time.time(), 0)), Within([sandbox], seconds, delays)]
