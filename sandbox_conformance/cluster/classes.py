"""The priority and runtime classes that a user's pods name. A real API server refuses a pod without them."""

from collections.abc import Iterator

from ..kube.client import Client
from ..kube.resources import Resource
from ..kube.transport import ApiError, Obj

_CLASSES: dict[str, tuple[Resource, Obj]] = {
    "priorityClassName": (
        Resource("scheduling.k8s.io", "v1", "priorityclasses", "PriorityClass", namespaced=False),
        {"value": 0},
    ),
    "runtimeClassName": (
        Resource("node.k8s.io", "v1", "runtimeclasses", "RuntimeClass", namespaced=False),
        {"handler": "simulated"},
    ),
}


async def provide_classes(client: Client, obj: Obj) -> None:
    """Creates the priority and runtime classes that the object names.

    Use it only on the suite's own control plane: they are cluster-wide, and stay.
    """
    for key, name in set(_named(obj)):
        resource, body = _CLASSES[key]
        try:
            await client.create(resource, "", {"metadata": {"name": name}, **body})
        except ApiError as error:
            if error.code not in (409, 422):  # it exists, or has a name that only a built-in one may have
                raise


def _named(value: object) -> Iterator[tuple[str, str]]:
    for key, item in value.items() if isinstance(value, dict) else ():
        yield from [(key, item)] if key in _CLASSES and isinstance(item, str) and item else _named(item)
