"""Bugs with a child that exists already, or once too often."""

from typing_extensions import override

from ...agent_sandbox import keys
from ...agent_sandbox.children import Children
from ...agent_sandbox.claims import ClaimReconciler
from ...agent_sandbox.conditions import Blocked
from ...agent_sandbox.ledger import OwnerLedger
from ...agent_sandbox.objects import Claim, Sandbox, SandboxPod, Service, Template
from ...agent_sandbox.pods import Pods
from ...agent_sandbox.sandboxes import SandboxReconciler
from ...agent_sandbox.services import Services
from ...agent_sandbox.templates import POLICY_SUFFIX, TemplateReconciler
from ...runtime.objects import Json, KubeObject, Volume
from ...runtime.store import Store
from ..registry import mutant


@mutant("rewrites-policy-by-name", caught_by=["as-foreign-policy"])
class RewritesPolicyByName(TemplateReconciler):
    """Any NetworkPolicy of the right name is given the template's rules."""

    @override
    async def keep_policy(self, template: Template) -> None:
        policy = self.ledger.policies.get(template.beside(self.policy_name(template)))
        if policy is None:
            await super().keep_policy(template)
        elif changes := self.drift(policy.spec, self.policy_spec(template)):
            await self.ledger.policies.patch(policy, {"spec": changes})


@mutant("deletes-policy-by-name", caught_by=["as-foreign-policy"])
class DeletesPolicyByName(TemplateReconciler):
    """An Unmanaged template deletes any NetworkPolicy of the right name."""

    @override
    async def remove_policy(self, template: Template) -> None:
        if policy := self.ledger.policies.get(template.beside(self.policy_name(template))):
            await self.ledger.policies.delete(policy)


@mutant("claim-deletes-policy-by-name", caught_by=["as-foreign-policy"])
class ClaimDeletesPolicyByName(ClaimReconciler):
    """Any NetworkPolicy that is named after a claim is taken for an earlier release's."""

    @override
    async def drop_own_policy(self, claim: Claim) -> None:
        if policy := self.ledger.policies.get(claim.beside(claim.name + POLICY_SUFFIX)):
            await self.ledger.policies.delete(policy)


@mutant("checks-only-pods-before-taking", caught_by=["as-foreign-service-wanted", "as-foreign-volume"])
class ChecksOnlyPodsBeforeTaking(Children):
    """A Service or volume of the right name is taken, whoever has it."""

    @override
    def may_take_over(self, owner: KubeObject, child: KubeObject) -> bool:
        return isinstance(child, Service | Volume) or super().may_take_over(owner, child)


@mutant("takes-service-with-address", caught_by=["as-foreign-service-wanted"])
class TakesServiceWithAddress(Children):
    """An offered Service is taken though it is not headless."""

    @override
    def is_usable(self, child: KubeObject) -> bool:
        return True


@mutant("pod-starts-on-foreign-volume", caught_by=["as-foreign-volume-unmounted"])
class PodStartsOnForeignVolume(SandboxReconciler):
    """A volume that is refused is reported, and the pod is made all the same."""

    @override
    async def provide(self, sandbox: Sandbox) -> None:
        try:
            await super().provide(sandbox)
        except Blocked:
            await self.pods.sync(sandbox)
            raise


@mutant("stops-pod-by-name", caught_by=["as-foreign-expiry", "as-foreign-suspension"])
class StopsPodByName(Pods):
    """A sandbox that stops deletes any pod of its name."""

    @override
    async def stop(self, sandbox: Sandbox) -> None:
        if (pod := self.ledger.pods.get(sandbox.key)) and not pod.terminating:
            await self.ledger.pods.delete(pod)


@mutant("trusts-pod-name-annotation", caught_by=["as-foreign-pod-named"])
class TrustsPodNameAnnotation(Pods):
    """A sandbox that stops deletes whichever pod its annotation names."""

    @override
    async def stop(self, sandbox: Sandbox) -> None:
        named = self.ledger.pods.get(sandbox.beside(sandbox.annotations.get(keys.PREFIX + "pod-name", "")))
        if named and named.ready and not sandbox.status:
            await self.ledger.pods.delete(named)
        await super().stop(sandbox)


@mutant("expiry-deletes-by-name", caught_by=["as-foreign-sandbox-expiry"])
class ExpiryDeletesByName(ClaimReconciler):
    """An expired claim deletes the sandbox that its status names, whoever owns it."""

    @override
    async def expire(self, claim: Claim) -> None:
        if named := self.ledger.sandboxes.get(claim.beside(claim.status.get("sandbox", {}).get("name", ""))):
            await self.ledger.sandboxes.delete(named)
        await super().expire(claim)


@mutant("takes-over-only-pods", caught_by=["as-adoptable-children"])
class TakesOverOnlyPods(Children):
    """An offered Service or volume is refused."""

    @override
    def is_usable(self, child: KubeObject) -> bool:
        return isinstance(child, SandboxPod)


@mutant("takes-service-unasked", caught_by=["as-adoptable-children"])
class TakesServiceUnasked(Services):
    """A sandbox that says nothing of a Service takes one that is offered."""

    @override
    def is_wanted(self, sandbox: Sandbox) -> bool:
        return super().is_wanted(sandbox) or self.ledger.services.get(sandbox.key) is not None


@mutant("disowns-its-own-orphans", caught_by=["as-orphans-return"])
class DisownsItsOwnOrphans(Children):
    """Only the adoptable label offers a child, so those of a sandbox's earlier life stay out."""

    @override
    def is_offered(self, owner: KubeObject, child: KubeObject) -> bool:
        return child.labels.get(keys.ADOPTABLE) == "true"


@mutant("takeover-is-unguarded", caught_by=["as-stale-takeover"])
class TakeoverIsUnguarded(Store[KubeObject]):
    """A patch of a pod names no resourceVersion, so it replaces an owner that the cache has not seen."""

    @override
    async def patch(self, obj: KubeObject, changes: Json, subresource: str = "") -> KubeObject:
        if isinstance(obj, SandboxPod):
            return self.record(await self.api.patch(obj.resource, obj.key, changes))
        return await super().patch(obj, changes, subresource)


@mutant("overlooks-a-second-pod", caught_by=["as-two-pods"])
class OverlooksASecondPod(OwnerLedger):
    """Only a pod of the sandbox's own name is seen."""

    @override
    def pods_of(self, sandbox: Sandbox) -> list[SandboxPod]:
        return [each for each in super().pods_of(sandbox) if each.name == sandbox.name]


@mutant("pod-deletion-is-unguarded", caught_by=["as-stale-suspension"])
class PodDeletionIsUnguarded(Pods):
    """A pod is deleted without a precondition, though it may have another owner by now."""

    @override
    async def stop(self, sandbox: Sandbox) -> None:
        if (pod := self.ledger.pod_of(sandbox)) and not pod.terminating:
            await self.ledger.pods.delete(pod)


@mutant("release-is-unguarded", caught_by=["as-stale-foreign-sandbox"])
class ReleaseIsUnguarded(ClaimReconciler):
    """An expired claim's sandbox is deleted without a precondition, whoever owns it by now."""

    @override
    async def release(self, claim: Claim, sandboxes: list[Sandbox]) -> None:
        for sandbox in sandboxes:
            await self.ledger.sandboxes.delete(sandbox)
