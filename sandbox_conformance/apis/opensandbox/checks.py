"""Expectations of a sandbox. Each returns what is observed instead, or None if it holds."""

from collections.abc import Sequence

from ...history import State
from ...kube import objects
from ...kube.resources import PODS
from ...kube.transport import Obj
from ..pods import list_pods, listing, pod_state, short
from . import wire

_MAX_NAME = 253


def ready_with(state: State, sandbox: Obj, count: int) -> str | None:
    pods = wire.serving_pods(state, sandbox)
    names = (
        wire.allocation(sandbox).serving if wire.pool_name(sandbox) else [objects.name(pod) for pod in pods]
    )
    if len(names) != count or sum(map(objects.pod_ready, pods)) != count:
        states = (f"{short(name)} ({pod_state(wire.pod_named(state, sandbox, name))})" for name in names)
        return f"its pods are: {listing(states)}"
    status = sandbox.get("status") or {}
    # Early releases have no phase.
    reported = (status.get("phase", "Succeed"), status.get("ready"), status.get("replicas"))
    if reported != ("Succeed", count, count):
        said = f"{status.get('phase')}, {reported[1]} of {reported[2]} ready" if status else "nothing"
        return f"its pods are ready, but it reports {said}"
    return None


def has(state: State, sandbox: Obj, wanted: Sequence[Obj]) -> str | None:
    pods = wire.serving_pods(state, sandbox)
    uids = {objects.uid(pod) for pod in pods if not objects.terminating(pod)}
    missing = [short(objects.name(pod)) for pod in wanted if objects.uid(pod) not in uids]
    return f"it lacks {listing(missing)}; its pods are: {list_pods(pods)}" if missing else None


def lacks(state: State, sandbox: Obj, unwanted: Sequence[Obj]) -> str | None:
    uids = {objects.uid(pod) for pod in unwanted}
    kept = [pod for pod in wire.serving_pods(state, sandbox) if objects.uid(pod) in uids]
    return f"it is still served by {list_pods(kept)}" if kept else None


def endpoints_match(state: State, sandbox: Obj) -> str | None:
    addresses = [objects.dig(pod, "status", "podIP", default="") for pod in wire.serving_pods(state, sandbox)]
    listed = wire.endpoints(sandbox)
    return None if listed == addresses else f"its endpoints are {listed}, and its pods have {addresses}"


def built_from_template(state: State, owner: Obj) -> str | None:
    pods = state.owned_by(PODS, owner)
    template = owner["spec"]["template"]
    for pod in pods:
        for part, read in (("label", objects.labels), ("annotation", objects.annotations)):
            if missing := read(template).items() - read(pod).items():
                return f"pod {short(objects.name(pod))} lacks the {part} {missing.pop()[0]}"
        if not images(template).items() <= images(pod).items():
            return f"pod {short(objects.name(pod))} runs {images(pod)}"
    return None if pods else "it owns no pod"


def images(pod: Obj) -> dict[str, str]:
    return {container["name"]: container.get("image") for container in pod["spec"]["containers"]}


def named_by_index(state: State, sandbox: Obj) -> str | None:
    pods = wire.serving_pods(state, sandbox)
    indexes = [objects.labels(pod).get(wire.INDEX_LABEL) for pod in pods]
    if indexes != [str(index) for index in range(wire.replicas(sandbox))]:
        return f"its pods have the index labels {indexes}"
    for index, pod in enumerate(pods):
        name = f"{objects.name(sandbox)}-{index}"
        if len(name) <= _MAX_NAME and objects.name(pod) != name:
            return f"pod {index} is named {objects.name(pod)}"
    return None
