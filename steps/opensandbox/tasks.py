"""Steps on tasks, and on the stand-in executors that get them."""

from collections.abc import Iterator

from sandbox_conformance.apis.opensandbox import tasks
from sandbox_conformance.apis.opensandbox.executor import Run
from sandbox_conformance.apis.opensandbox.executor_stand_in import ExecutorStandIn, NoAnswer
from sandbox_conformance.apis.pods import short
from sandbox_conformance.apis.tables import differences
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    Choice,
    Chosen,
    Delay,
    Eventually,
    Found,
    NeverInSpan,
    Past,
    PodsRef,
    Ref,
    Skip,
    State,
    Steps,
    Then,
    Within,
    World,
    accepts,
)

steps = Steps("opensandbox")

BEHAVIOUR = Choice("executor behaviour")
FATE = Choice("fate")


def executors_of(world: World) -> ExecutorStandIn:
    if "executors" not in world.notes:
        if not world.site.addresses_bindable:
            raise Skip(
                "the stand-in task executors listen on pod addresses from 127.0.0.0/8, which this machine "
                "cannot bind; run the suite on Linux, in a container or a virtual machine if need be"
            )
        serving = ExecutorStandIn().serving(world.site.client, world.namespace)
        world.notes["executors"] = world.keep_open(serving)
    executors: ExecutorStandIn = world.notes["executors"]
    executors.check()
    return executors


def _runs(world: World, name: str) -> list[Run]:
    return [run for run in executors_of(world).runs if run.name == name]


def _starts(world: World, name: str) -> Found:
    return Found(lambda state: _runs(world, name), f"task {name} never started")


def _started_again(past: Past, runs: list[Run]) -> str | None:
    starts = sum(run.started <= past.ended for run in runs)
    return f"it was started {starts} times" if starts > 1 else None


@steps.when("task {string} exits with {int}")
@accepts(signed=True)
def task_exits(world: World, name: str, code: int) -> None:
    """From here on, "that pod" is the one that ran it. Only 137, a kill, comes with a message."""
    world.wait_for(lambda state: None if _runs(world, name) else f"task {name} never started")
    run = _runs(world, name)[-1]
    run.exit(code)
    world.remember([run.pod])


@steps.when("the executors {executor behaviour}")
def executors_behave(world: World, behaviour: Chosen) -> None:
    behaviour(world)


@BEHAVIOUR.wording("are slow to stop tasks", "opensandbox")
def slow_to_stop(world: World) -> None:
    """An executor that is told to stop its task goes on listing it."""
    executors_of(world).slow_to_stop = True


@BEHAVIOUR.wording("finish stopping tasks", "opensandbox")
def finish_stopping(world: World) -> None:
    world.call(executors_of(world).finish_stopping)


@BEHAVIOUR.wording("stop answering", "opensandbox")
def stop_answering(world: World) -> None:
    """They drop each connection."""
    executors_of(world).silence = NoAnswer.DROP


@BEHAVIOUR.wording("answer", "opensandbox")
def answer(world: World) -> None:
    """They answer normally, as they do from the first step that speaks of tasks."""
    executors_of(world).silence = None


@BEHAVIOUR.wording("hang", "opensandbox")
def hang(world: World) -> None:
    """They take each call, and never reply to it."""
    executors_of(world).silence = NoAnswer.HANG


@BEHAVIOUR.wording("answer with errors", "opensandbox")
def answer_with_errors(world: World) -> None:
    """They answer 500, and the call has no effect."""
    executors_of(world).silence = NoAnswer.ERROR


@BEHAVIOUR.wording("drop the next {int} call(s)", "opensandbox")
def drop_calls(world: World, count: int) -> None:
    executors_of(world).calls_to_drop = count


@BEHAVIOUR.wording("lose their tasks", "opensandbox")
def lose_tasks(world: World) -> None:
    """As after a restart of their containers."""
    world.call(executors_of(world).lose_tasks)


@BEHAVIOUR.wording("take {int} second(s) over a preStart hook", "opensandbox")
def slow_hooks(world: World, seconds: int) -> None:
    """They reply when the hook ends. If the caller hangs up first, the task fails without starting."""
    executors_of(world).hook_seconds = seconds


@BEHAVIOUR.wording("answer again after a dropped call", "opensandbox")
def answer_again(world: World) -> None:
    """Waits for one more call to be dropped, to hang or to get an error. Then they answer normally."""
    known = len(executors_of(world).calls)
    world.wait_or_doubt(lambda state: None if executors_of(world).calls[known:] else "no call was dropped")
    executors_of(world).silence = None


@steps.then("{sandbox} has {int} running task(s), one on each pod")
def one_on_each_pod(world: World, ref: Ref, count: int) -> Then:
    """Judged by what the executors run. Tasks are named after the sandbox, with an index from 0."""
    return Eventually(
        ref, lambda state, it: tasks.one_on_each_pod(state, it, executors_of(world).runs, count)
    )


@steps.then("task {string} is given", keys=tasks.PROCESS_FIELDS)
def is_given(world: World, name: str, table: dict[str, str]) -> Then:
    def check(state: State, runs: list[Run]) -> str | None:
        return differences(tasks.PROCESS_FIELDS, runs[-1].process, table)

    return Eventually(_starts(world, name), check)


@steps.then("task {string} is {fate}")
def meets_fate(world: World, name: str, fate: Chosen) -> Then:
    then: Then = fate(world, name=name)
    return then


@FATE.wording("told to stop", "opensandbox")
def is_stopped(world: World, *, name: str) -> Then:
    return Eventually(
        _starts(world, name), lambda state, runs: None if runs[-1].told_to_stop else "it was not"
    )


@FATE.wording("started again", "opensandbox")
def starts_again(world: World, *, name: str) -> Then:
    return Eventually(_starts(world, name), lambda state, runs: None if runs[1:] else "it was started once")


@FATE.wording("never started again", "opensandbox")
def starts_once(world: World, *, name: str) -> Then:
    return NeverInSpan(_starts(world, name), _started_again)


@FATE.wording("never interrupted", "opensandbox")
def never_interrupted(world: World, *, name: str) -> Then:
    """Neither stopped nor started again."""

    def check(past: Past, runs: list[Run]) -> str | None:
        is_stopped = runs[0].told_to_stop is not None and runs[0].told_to_stop <= past.ended
        stopped = f"the executor of pod {short(objects.name(runs[0].pod))} was told to drop it"
        return _started_again(past, runs) or (stopped if is_stopped else None)

    return NeverInSpan(_starts(world, name), check)


@steps.then("no task call reaches {pods} once it/they is/are gone or returned")
def no_stray_call(world: World, ref: PodsRef) -> list[Then]:
    """A call that was under way has a second to arrive."""
    selected, executors = world.select(ref, from_start=True), executors_of(world)

    def check(state: State, pods: list[Obj]) -> str | None:
        return None if all(tasks.departure(state, pod) for pod in pods) else "the sandbox still has it"

    def until(state: State, pods: list[Obj]) -> float:
        return (
            max((end.at for pod in pods if (end := tasks.departure(state, pod))), default=0)
            + world.limits.never
        )

    def delays(past: Past, pods: list[Obj]) -> Iterator[Delay]:
        for pod in pods:
            if end := tasks.departure(past.state, pod):
                last = max((each.at for each in executors.calls_to(pod) if each.at <= past.ended), default=0)
                yield Delay(f"ending the calls to pod {short(objects.name(pod))}", max(0, last - end.at))

    return [Eventually(selected, check), Within(selected, 2 * world.limits.quiet, delays, until)]
