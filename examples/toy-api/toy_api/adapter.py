"""All that the suite needs to know of the toy API."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from sandbox_conformance.apis import (
    PODS,
    Adapter,
    ConfigKey,
    Goal,
    Key,
    Obj,
    Reference,
    Resource,
    Roles,
    State,
)

RACKS = Resource("toy.example.com", "v1", "racks", "Rack")
TICKETS = Resource("toy.example.com", "v1", "tickets", "Ticket")


def _named_pod(ticket: Obj) -> list[Key]:
    return [(ticket["metadata"]["namespace"], ticket.get("status", {}).get("pod", ""))]


class Toy(Adapter):
    name = "toy"
    nouns: ClassVar[Mapping[str, Resource]] = {"ticket": TICKETS, "pool": RACKS}
    required = (RACKS, TICKETS)
    roles = Roles(holder="ticket", grant="update ticket status")

    fixtures = Path(__file__).with_name("fixtures")
    scenarios = Path(__file__).with_name("features")
    vocabulary = ("toy_api.steps",)
    reference = Reference("toy_api.controller", mutants="toy_api.mutants")
    config_keys: ClassVar[Mapping[str, ConfigKey]] = {
        "otherImage": ConfigKey("A second image that racks may run.", {"type": "string"}, "toy.invalid/pod:2")
    }

    def keeping(self, spares: int) -> Obj:
        return {"spec": {"spares": spares}}

    def new_holder(self, pool: str) -> Obj:
        return {"spec": {"rack": pool}}

    def pods_of(self, state: State, resource: Resource, key: Key) -> list[Obj]:
        if not (obj := state.get(resource, key)):
            return []
        if resource == RACKS:
            return state.owned_by(PODS, obj)
        return [pod for name in _named_pod(obj) if (pod := state.get(PODS, name))]

    def idle_pods(self, state: State, pool: Key) -> list[Obj]:
        return [
            pod
            for pod in self.pods_of(state, RACKS, pool)
            if "deletionTimestamp" not in pod["metadata"]
            and not state.find(TICKETS, _named_pod, (pool[0], pod["metadata"]["name"]))
        ]

    def reports_ready(self, obj: Obj) -> bool:
        return bool(obj.get("status", {}).get("ready"))

    @property
    def goals(self) -> Sequence[Goal]:
        return [
            Goal("rack-is-full", RACKS, "A rack has as many spares as it asks for", self._lacks_spares),
            Goal("ticket-is-served", TICKETS, "A ticket has a ready pod, and says so", self._lacks_pod),
        ]

    def _lacks_spares(self, state: State, rack: Obj, features: Collection[str]) -> str | None:
        count = len(self.spares(state, rack))
        return None if count == rack["spec"]["spares"] else f"has {count} spares"

    def _lacks_pod(self, state: State, ticket: Obj, features: Collection[str]) -> str | None:
        return self.why_unready(state, TICKETS, ticket)


TOY = Toy()
