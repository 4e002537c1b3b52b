"""Bugs with names that do not fit a label value, a Service or a derived name."""

from typing_extensions import override

from ...agent_sandbox import keys
from ...agent_sandbox.binding import Binder
from ...agent_sandbox.blueprints import Blueprints
from ...agent_sandbox.objects import Claim, Sandbox, SandboxPod, Service
from ...agent_sandbox.pods import Pods
from ...agent_sandbox.sandbox_status import SandboxStatus
from ...agent_sandbox.services import Services
from ...runtime.names import LABEL_LIMIT, Names
from ...runtime.objects import Json, condition
from ..registry import mutant


@mutant("sandbox-name-as-pod-label", caught_by=["as-long-sandbox"])
class SandboxNameAsPodLabel(Pods):
    """The pod also gets its sandbox's whole name as a label."""

    @override
    def system_labels(self, sandbox: Sandbox) -> Json:
        return super().system_labels(sandbox) | {keys.PREFIX + "sandbox": sandbox.name}


@mutant("claim-name-as-label", caught_by=["as-long-claim"])
class ClaimNameAsLabel(Blueprints):
    """A claimed sandbox also gets its claim's whole name as a label."""

    @override
    def identity(self, claim: Claim) -> Json:
        return super().identity(claim) | {keys.PREFIX + "claim": claim.name}


@mutant("reservation-is-a-label", caught_by=["as-long-member"])
class ReservationIsALabel(Binder):
    """The member's name goes into a label on the claim."""

    @override
    async def reserve(self, claim: Claim, name: str | None) -> Claim:
        return await self.ledger.claims.patch(claim, {"metadata": {"labels": {keys.RESERVATION: name}}})


@mutant("derived-names-overflow", caught_by=["as-long-volume", "as-long-template"])
class DerivedNamesOverflow(Names):
    """Names of volume claims and network policies are joined whatever their length."""

    @override
    def fit(self, name: str, limit: int) -> str:
        return name


@mutant("service-name-limit-off-by-one", caught_by=["as-long-service-fits"])
class ServiceNameLimitOffByOne(Services):
    """A name of exactly 63 characters is refused a Service."""

    @override
    def is_possible_name(self, name: str) -> bool:
        return len(name) < LABEL_LIMIT


@mutant("retries-impossible-service", caught_by=["as-long-service-impossible"])
class RetriesImpossibleService(Services):
    """A Service whose name is too long is sent again for ever, and the status does not say why."""

    @override
    async def obtain(self, sandbox: Sandbox) -> Service:
        if self.is_possible_name(sandbox.name):
            return await super().obtain(sandbox)
        metadata = {"namespace": sandbox.namespace, "name": sandbox.name}
        spec = {"clusterIP": "None", **self.spec(sandbox)}
        return await self.ledger.services.create({"metadata": metadata, "spec": spec})


class ReportsImpossibleName(SandboxStatus):
    @override
    def ready(self, sandbox: Sandbox, pod: SandboxPod | None) -> Json:
        if sandbox.wants_service and len(sandbox.name) > LABEL_LIMIT:
            return condition("Ready", False, "InvalidConfiguration", "The name is too long for a Service")
        return super().ready(sandbox, pod)


@mutant(
    "reports-impossible-service-but-retries",
    caught_by=["as-long-service-impossible"],
    also=[ReportsImpossibleName],
)
class ReportsImpossibleServiceButRetries(RetriesImpossibleService):
    """The status says that no Service is possible, yet the create is sent again for ever."""
