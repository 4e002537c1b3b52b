"""Steps that make and change a BatchSandbox, and read what it reports."""

import math
import time

from sandbox_conformance.apis.opensandbox import checks, manifests, tasks, values, wire
from sandbox_conformance.apis.opensandbox.wire import SANDBOXES
from sandbox_conformance.apis.tables import differences, merged, nested
from sandbox_conformance.apis.values import label_key, read_rows, reported
from sandbox_conformance.errors import SuiteError
from sandbox_conformance.history import key_of
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    Choice,
    Chosen,
    Delay,
    Eventually,
    Every,
    FieldKeys,
    Objects,
    Past,
    PodsRef,
    Ref,
    State,
    Steps,
    Then,
    Within,
    World,
    accepts,
    varies,
)

from .tasks import executors_of, one_on_each_pod

steps = Steps("opensandbox")

WORK = Choice("pods or tasks")
REQUEST = Choice("scaled or asked")
_KEYS = FieldKeys(lambda: SANDBOXES, sets=True, own=tasks.KEYS)


@WORK.wording("pod(s)", "opensandbox")
def _pods(world: World) -> bool:
    return False


@WORK.wording("task(s)", "opensandbox")
def _tasks(world: World) -> bool:
    """One task for each pod. Each is to run `work --all` in /data, with MODE=batch."""
    return True


def _fit_the_work(work: Chosen, table: dict[str, str]) -> None:
    if work.wording.function is _pods and (keys := table.keys() & set(tasks.KEYS)):
        raise ValueError(f"the table key {keys.pop()!r} is for tasks")
    read_rows(values.TASK_SETTINGS, table)


@steps.given("{sandbox} is ready with {int} {pods or tasks}", keys=_KEYS)
@accepts(_fit_the_work)
def ready_sandbox(world: World, ref: Ref, count: int, work: Chosen, table: dict[str, str]) -> None:
    """Creates the sandbox, and waits until its pods are ready or its tasks are running."""
    create(world, ref, count, work, table)
    world.judge((one_on_each_pod if work(world) else becomes_ready)(world, ref, count))


@steps.when("{sandbox} asks for {int} {pods or tasks}", keys=_KEYS)
@accepts(_fit_the_work)
def create(world: World, ref: Ref, count: int, work: Chosen, table: dict[str, str]) -> None:
    """Creates it. It draws on the default pool unless it is direct, or the table names another or "*"."""
    patch = nested("spec.replicas", count)
    if work(world):
        executors_of(world)
        patch = merged(patch, tasks.sandbox_patch(table))
    # A direct sandbox has no pool, whatever the table says.
    unread = (*tasks.KEYS, *[manifests.POOL] * (ref.adjective == "direct"))
    world.edit.make([ref], {key: text for key, text in table.items() if key not in unread}, patch)


@steps.when("{sandbox} is {scaled or asked}")
def ask(world: World, ref: Ref, request: Chosen) -> None:
    request(world, ref=ref)


@REQUEST.wording("scaled to {int} pod(s)", "opensandbox")
def scale(world: World, replicas: int, *, ref: Ref) -> None:
    world.patch(SANDBOXES, world.key(ref), nested("spec.replicas", replicas))


def _one_or_every(ref: Objects) -> str:
    if ref.resource != SANDBOXES or (not isinstance(ref, Ref) and ref.owner):
        raise ValueError('name a sandbox, or write "every sandbox"')
    return "a sandbox" if isinstance(ref, Ref) else "every sandbox"


@steps.then("{objects} becomes ready with {int} pod(s)")
@varies(_one_or_every)
def becomes_ready(world: World, ref: Objects, count: int) -> Then:
    """A sandbox, or every sandbox. Exactly that many ready pods serve it, and its status says so."""
    if isinstance(ref, Ref):
        return Eventually(ref, lambda state, sandbox: checks.ready_with(state, sandbox, count))

    def check(state: State, sandboxes: list[Obj]) -> str | None:
        for key in map(key_of, sandboxes):
            sandbox = state.get(SANDBOXES, key)
            if observed := checks.ready_with(state, sandbox, count) if sandbox else "it does not exist":
                return f'sandbox "{key[1]}": {observed}'
        return None

    return Eventually(Every(SANDBOXES), check)


@steps.then("{sandbox} becomes ready without {pods}")
def ready_without(world: World, ref: Ref, pods: PodsRef) -> Then:
    """It has all the pods that it asks for. A new pod of the same name is another pod."""

    def check(state: State, sandbox: Obj, old: list[Obj]) -> str | None:
        return checks.ready_with(state, sandbox, wire.replicas(sandbox)) or checks.lacks(state, sandbox, old)

    return Eventually((ref, pods), check)


_STATUS = {**manifests.SANDBOX_STATUS, **manifests.POOL_STATUS}


@steps.then("{object} reports", keys=_STATUS)
@accepts(lambda ref, table: reported(values.STATUS, ref.resource, table))
def reports(world: World, ref: Ref, table: dict[str, str]) -> Then:
    """An absent condition reads as False, and an absent count as 0."""
    return Eventually(ref, lambda state, obj: differences(_STATUS, obj, table))


@steps.then("the endpoints of {sandbox} are the addresses of its pods")
def endpoints(world: World, ref: Ref) -> Then:
    """They are in index order for a direct sandbox, and otherwise in grant order."""
    return Eventually(ref, checks.endpoints_match)


@steps.then("the pods of {object} are built from its template")
def built_from_template(world: World, ref: Ref) -> Then:
    """They have the template's labels, annotations and containers."""
    return Eventually(ref, checks.built_from_template)


@steps.then("the pods of {sandbox} are named and labelled by index")
def named_by_index(world: World, ref: Ref) -> Then:
    return Eventually(ref, checks.named_by_index)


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
    """It must not be deleted before that time."""
    sandbox = world.last_seen(ref)
    if (due := wire.expiry(sandbox)) == math.inf:
        raise SuiteError(f"{ref} has no expiry time")

    def check(state: State, _: object) -> str | None:
        return None if any(change.deletes for change in state.life(sandbox)) else "it is still there"

    def delays(past: Past, _: object) -> list[Delay]:
        return [past.delay("the deletion", each, due) for each in past.state.life(sandbox) if each.deletes]

    return [Eventually([sandbox], check, slack=max(due - time.time(), 0)), Within([sandbox], seconds, delays)]
