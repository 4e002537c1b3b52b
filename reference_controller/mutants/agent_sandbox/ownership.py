"""Bugs in telling one's own objects from those of others."""

from typing_extensions import override

from ...agent_sandbox.binding import Binder
from ...agent_sandbox.children import Children
from ...agent_sandbox.objects import Claim, Sandbox
from ...agent_sandbox.services import Services
from ...runtime.objects import KubeObject
from ..registry import mutant


@mutant("takes-pods-of-others", caught_by=["as-foreign-pod.someone-else"])
class TakesPodsOfOthers(Children):
    """A pod of the right name is taken from its owner."""

    @override
    def may_take_over(self, owner: KubeObject, child: KubeObject) -> bool:
        return True


@mutant("takes-any-ownerless-pod", caught_by=["as-foreign-pod.nobody"])
class TakesAnyOwnerlessPod(Children):
    """An ownerless pod of the right name is taken though nobody offered it."""

    @override
    def is_offered(self, owner: KubeObject, child: KubeObject) -> bool:
        return True


@mutant("ignores-adoptable-label", caught_by=["as-adoptable-pod"])
class IgnoresAdoptableLabel(Children):
    """Only a pod with the sandbox's name hash is taken over."""

    @override
    def is_offered(self, owner: KubeObject, child: KubeObject) -> bool:
        return self.labels(owner).items() <= child.labels.items()


@mutant("deletes-service-by-name", caught_by=["as-foreign-service"])
class DeletesServiceByName(Services):
    """A sandbox that wants no Service deletes any that has its name."""

    @override
    async def remove(self, sandbox: Sandbox) -> None:
        if service := self.ledger.services.get(sandbox.key):
            await self.ledger.services.delete(service)


@mutant("claim-clears-its-name", caught_by=["as-foreign-sandbox"])
class ClaimClearsItsName(Binder):
    """A sandbox with the claim's name is taken for a leftover, and deleted."""

    @override
    async def bind(self, claim: Claim) -> float | None:
        if namesake := self.ledger.sandboxes.get(claim.key):
            await self.ledger.sandboxes.delete(namesake)
        return await super().bind(claim)
