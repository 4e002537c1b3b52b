"""Measures from the history how long an object takes to report ready after its pods are.

Condition timestamps are of no use: they hold whole seconds, and may be copied from elsewhere.
"""

from collections.abc import Callable

from ..history import State, key_of
from ..kube import objects
from ..kube.resources import Resource
from ..kube.transport import Obj
from .adapter import Adapter


def ready_moment(state: State, obj: Obj, is_ready: Callable[[Obj], bool]) -> float:
    """When the object last turned ready; or last changed, if it never did."""
    life = state.life(obj)
    turns = [each for each in life if is_ready(each.obj) and not (each.before and is_ready(each.before))]
    return (turns or life)[-1].made_at


def ready_lag(state: State, adapter: Adapter, resource: Resource, obj: Obj) -> float:
    pods = adapter.pods_of(state, resource, key_of(obj))
    since = max([state.life(obj)[0].at, *(ready_moment(state, pod, objects.pod_ready) for pod in pods)])
    return max(0.0, ready_moment(state, obj, adapter.reports_ready) - since)
