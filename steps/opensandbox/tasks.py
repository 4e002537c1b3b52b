"""Steps on tasks, and on the stand-in executors that get them."""

from collections.abc import Callable

from sandbox_conformance.apis.opensandbox import OPENSANDBOX, tasks
from sandbox_conformance.apis.opensandbox.executor_stand_in import ExecutorStandIn, Run
from sandbox_conformance.apis.opensandbox.wire import SANDBOXES
from sandbox_conformance.apis.pods import short
from sandbox_conformance.apis.tables import differences
from sandbox_conformance.authoring import PodsRef, Ref, State, Steps, World
from sandbox_conformance.engine.expectations import Check, Past, Unmet
from sandbox_conformance.engine.trial import Skip
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj

steps = Steps("opensandbox")


def _executors(world: World) -> ExecutorStandIn:
    if "executors" not in world.notes:
        if not world.rig.site.addresses_bindable:
            raise Skip(
                "the stand-in task executors listen on pod addresses from 127.0.0.0/8, which this machine "
                "cannot bind; run the suite on Linux, in a container or a virtual machine if need be"
            )
        serving = ExecutorStandIn().serving(world.rig.site.client, world.namespace)
        world.notes["executors"] = world.rig.enter(serving)
    executors: ExecutorStandIn = world.notes["executors"]
    executors.check()
    return executors


def _runs(world: World, name: str) -> list[Run]:
    return [run for run in _executors(world).runs if run.name == name]


def _of_task(world: World, name: str, check: Callable[[Run], str | None]) -> Check:
    """A check of the task's latest start."""
    return lambda state: check(runs[-1]) if (runs := _runs(world, name)) else f"task {name} never started"


@steps.given("{sandbox} is running {int} task(s)", keys=tasks.KEYS)
def running_sandbox(world: World, ref: Ref, count: int, table: dict[str, str]) -> None:
    create(world, ref, count, table)
    one_on_each_pod(world, ref, count)


@steps.when("{sandbox} asks for {int} task(s)", keys=tasks.KEYS)
def create(world: World, ref: Ref, count: int, table: dict[str, str]) -> None:
    """Creates it with that many replicas. Each is to run `work --all` in /data, with MODE=batch."""
    _executors(world)
    pool = None if ref.adjective == "direct" else "pool"
    world.create(SANDBOXES, world.key(ref), OPENSANDBOX.new_sandbox(count, pool, tasks.sandbox_patch(table)))


@steps.when("task {string} exits with {int}")
def task_exits(world: World, name: str, code: int) -> None:
    """From here on, "that pod" is the one that ran it."""
    world.expect.wait_for(_of_task(world, name, lambda run: None))
    run = _runs(world, name)[-1]
    run.exit_code, world.those_pods = code, [run.pod]


@steps.when("tasks are slow to stop")
def slow_to_stop(world: World) -> None:
    """An executor that is told to stop its task goes on listing it."""
    _executors(world).slow_to_stop = True


@steps.when("the tasks finish stopping")
def finish_stopping(world: World) -> None:
    world.rig.loop.call(_executors(world).finish_stopping)


@steps.when("the executors stop answering")
def stop_answering(world: World) -> None:
    """They drop each connection."""
    _executors(world).answers = False


@steps.when("the executors answer again after a dropped call")
def answer_again(world: World) -> None:
    known = len(_executors(world).calls)
    world.expect.wait_or_doubt(
        lambda state: None if _executors(world).calls[known:] else "no call was dropped"
    )
    _executors(world).answers = True


@steps.then("{sandbox} has {int} running task(s), one on each pod")
def one_on_each_pod(world: World, ref: Ref, count: int) -> None:
    """As the executors have them. They are named after the sandbox, with an index from 0."""
    world.eventually_of(
        ref, lambda state, it: tasks.one_on_each_pod(state, it, _executors(world).runs, count)
    )


@steps.then("{sandbox} counts its tasks", keys=tasks.COUNTS)
def counts(world: World, ref: Ref, table: dict[str, str]) -> None:
    def check(state: State, sandbox: Obj) -> str | None:
        _executors(world)
        return differences(tasks.COUNTS, sandbox, table)

    world.eventually_of(ref, check)


@steps.then("task {string} is given", keys=tasks.PROCESS_FIELDS)
def is_given(world: World, name: str, table: dict[str, str]) -> None:
    world.eventually(_of_task(world, name, lambda run: differences(tasks.PROCESS_FIELDS, run.process, table)))


@steps.then("task {string} is told to stop")
def is_stopped(world: World, name: str) -> None:
    world.eventually(_of_task(world, name, lambda run: None if run.told_to_stop else "it was not"))


@steps.then("task {string} is never started again")
def starts_once(world: World, name: str) -> None:
    world.expect.outlast_timers()
    if (starts := len(_runs(world, name))) != 1:
        raise Unmet(f"it was started {starts} times")


@steps.then("task {string} is never interrupted")
def never_interrupted(world: World, name: str) -> None:
    """Neither stopped nor started again."""
    starts_once(world, name)
    if (run := _runs(world, name)[0]).told_to_stop:
        raise Unmet(f"the executor of pod {short(objects.name(run.pod))} was told to drop it")


@steps.then("no task call reaches {pods} once it is gone or returned")
def no_stray_call(world: World, ref: PodsRef) -> None:
    """A call that was under way has a second to arrive."""
    pods, limits = world.select(ref), world.rig.setup.limits
    world.expect.wait_for(
        lambda state: None if all(tasks.departure(state, pod) for pod in pods) else "the sandbox still has it"
    )
    left = {objects.uid(pod): end.at for pod in pods if (end := tasks.departure(world.state, pod))}
    world.expect.wait_until(max(left.values(), default=0) + limits.never)

    def judge(past: Past) -> None:
        for call in reversed(_executors(world).calls):
            late = call.at - left.get(objects.uid(call.pod), call.at)
            try:
                world.expect.within(2 * limits.quiet, late, "the end of task calls")
            except Unmet:
                name = short(objects.name(call.pod))
                raise Unmet(f"pod {name} got {call.text} {late:.1f} s after it had left") from None

    world.expect.afterwards(judge)
