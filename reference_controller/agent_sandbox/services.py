"""A sandbox's headless Service."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass

from ..runtime.documents import compact, difference, entries
from ..runtime.errors import ApiError
from ..runtime.names import LABEL_LIMIT
from ..runtime.objects import Json
from . import keys
from .children import Children
from .conditions import Blocked
from .ledger import OwnerLedger
from .objects import Sandbox, Service

PORT_FIELDS = ("name", "port", "protocol", "targetPort")


@dataclass
class Services:
    ledger: OwnerLedger
    children: Children

    async def sync(self, sandbox: Sandbox) -> None:
        if self.is_unwanted(sandbox):
            await self.remove(sandbox)
        elif self.is_wanted(sandbox):
            await self.update(sandbox, await self.obtain(sandbox))
        elif service := self.ledger.service_of(sandbox):
            await self.update(sandbox, service)

    def is_wanted(self, sandbox: Sandbox) -> bool:
        return sandbox.wants_service is True

    def is_unwanted(self, sandbox: Sandbox) -> bool:
        return sandbox.wants_service is False

    async def obtain(self, sandbox: Sandbox) -> Service:
        if not self.is_possible_name(sandbox.name):
            raise Blocked("InvalidConfiguration", "A Service name has at most 63 characters, and no dots")
        manifest = {"metadata": {"name": sandbox.name}, "spec": {"clusterIP": "None", **self.spec(sandbox)}}
        try:
            return await self.children.obtain(self.ledger.services, sandbox, manifest)
        except Blocked as blocked:
            # Whether a name may begin with a digit depends on the server's version.
            if isinstance(blocked.__cause__, ApiError):
                raise Blocked("InvalidConfiguration", str(blocked)) from blocked
            raise

    def is_possible_name(self, name: str) -> bool:
        return len(name) <= LABEL_LIMIT and "." not in name

    async def update(self, sandbox: Sandbox, service: Service) -> None:
        if changes := self.drift(sandbox, service):
            await self.ledger.services.patch(service, changes)

    def drift(self, sandbox: Sandbox, service: Service) -> Json:
        ports = [{field: each.get(field) for field in PORT_FIELDS} for each in entries(service.spec, "ports")]
        present = compact({"selector": service.spec.get("selector"), "ports": ports})
        labels = difference(service.labels, service.labels | self.children.labels(sandbox))
        return compact(
            {"metadata": compact({"labels": labels}), "spec": difference(present, self.spec(sandbox))}
        )

    async def remove(self, sandbox: Sandbox) -> None:
        await self.children.remove(self.ledger.services, sandbox, self.ledger.services.get(sandbox.key))

    def spec(self, sandbox: Sandbox) -> Json:
        return compact({"selector": self.selector(sandbox), "ports": self.ports(sandbox)})

    def selector(self, sandbox: Sandbox) -> Json:
        return {keys.NAME_HASH: sandbox.name_hash, keys.SANDBOX_UID: sandbox.uid}

    def ports(self, sandbox: Sandbox) -> list[Json]:
        names: dict[tuple[int, str], str] = {}
        for container in self.serving_containers(sandbox):
            for port in entries(container, "ports"):
                key, name = (
                    (port.get("containerPort", 0), port.get("protocol") or "TCP"),
                    port.get("name", ""),
                )
                names[key] = names.get(key) or ("" if name in names.values() else name)
        for key in names:
            names[key] = names[key] or self.made_up_name(*key, taken=names.values())
        return [
            {"name": name, "port": number, "protocol": protocol, "targetPort": number}
            for (number, protocol), name in sorted(names.items())
        ]

    def made_up_name(self, number: int, protocol: str, taken: Collection[str]) -> str:
        plain = f"p-{number}-{protocol.lower()}"
        numbered = (f"{plain}-{count}" for count in itertools.count(2))
        return next(name for name in itertools.chain([plain], numbered) if name not in taken)

    def serving_containers(self, sandbox: Sandbox) -> list[Json]:
        starters = entries(sandbox.pod_spec, "initContainers")
        sidecars = [each for each in starters if each.get("restartPolicy") == "Always"]
        return entries(sandbox.pod_spec, "containers") + sidecars
