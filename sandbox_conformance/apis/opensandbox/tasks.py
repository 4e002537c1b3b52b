"""Tasks: the fields that ask for them, and expectations of what the executors were given."""

from collections.abc import Callable, Iterable, Mapping

from ...history import Change, State
from ...kube import objects
from ...kube.transport import Obj
from ..pods import listing, short
from ..tables import nested
from . import wire
from .executor import Run
from .wire import SANDBOXES

PROCESS = {
    "command": ["work"],
    "args": ["--all"],
    "env": [{"name": "MODE", "value": "batch"}],
    "workingDir": "/data",
}

POLICY = "policy"
_SHARDS = [f"arguments of task {index}" for index in range(3)]
KEYS = (POLICY, *_SHARDS)

# What steps read from a task as the executor got it, and from a sandbox's status.
PROCESS_FIELDS: Mapping[str, Callable[[Obj], object]] = {
    "command": lambda process: _words(process.get("command")),
    "arguments": lambda process: _words(process.get("args")),
    "environment": lambda process: _words(
        [f"{objects.dig(each, 'name')}={objects.dig(each, 'value')}" for each in process.get("env") or []]
    ),
    "directory": lambda process: process.get("workingDir"),
    "timeout": lambda process: process.get("timeoutSeconds"),
    "exec mode": lambda process: process.get("execMode"),
    "preStart hook": lambda process: _words(objects.dig(process, "lifecycle", "preStart", "exec", "command")),
    "postStop hook": lambda process: _words(objects.dig(process, "lifecycle", "postStop", "exec", "command")),
}


def sandbox_patch(table: Mapping[str, str]) -> Obj:
    spec: Obj = nested("taskTemplate.spec.process", PROCESS)
    if POLICY in table:
        spec["taskResourcePolicyWhenCompleted"] = table[POLICY]
    if patched := [index for index, key in enumerate(_SHARDS) if key in table]:
        spec["shardTaskPatches"] = [_shard_patch(table.get(key)) for key in _SHARDS[: patched[-1] + 1]]
    return {"spec": spec}


def _shard_patch(arguments: str | None) -> Obj:
    """The task patch for one shard's arguments. Digits become a number, as in YAML without quotes."""
    if arguments is None:
        return {}
    return nested(
        "spec.process.args", [int(word) if word.isdecimal() else word for word in arguments.split()]
    )


def _words(value: object) -> object:
    return " ".join(map(str, value)) if isinstance(value, list) else value


def one_on_each_pod(state: State, sandbox: Obj, runs: Iterable[Run], count: int) -> str | None:
    """Checks that the sandbox's living pods run exactly its `count` tasks, whichever pod runs which."""
    pods = {objects.uid(pod) for pod in wire.serving_pods(state, sandbox) if not objects.pod_dead(pod)}
    running = [run for run in runs if run.running]
    names = sorted(run.name for run in running if objects.uid(run.pod) in pods)
    if names == sorted(f"{objects.name(sandbox)}-{index}" for index in range(count)):
        return None
    places = (
        f"{run.name} on {'' if state.current(run.pod) else 'the deleted '}pod {short(objects.name(run.pod))}"
        for run in running
    )
    return f"it has {len(pods)} living pods, and the running tasks are: {listing(places)}"


def departure(state: State, pod: Obj) -> Change | None:
    """The first change that removed the pod or recorded it as released. No task is left to stop after it."""
    name = objects.name(pod)
    ends = [change for change in state.life(pod) if change.after is None] + [
        change
        for change in state.changes(SANDBOXES)
        if name in wire.allocation(change.before).held and name not in wire.allocation(change.after).held
    ]
    return min(ends, key=lambda change: change.version, default=None)
