"""Bugs in choosing a pool."""

from collections.abc import Mapping

from typing_extensions import override

from ...opensandbox import keys
from ...opensandbox.choice import PoolChooser
from ...opensandbox.expiry import Expiry
from ...opensandbox.fit import Fit
from ...opensandbox.objects import BatchSandbox, ConfigMap, Pool
from ...opensandbox.slots import Slots
from ...opensandbox.wakeups import SideWakeups
from ...runtime.objects import Json
from ...runtime.queue import WorkQueue
from ...runtime.store import Store
from ..registry import mutant


@mutant("choice-ignores-images", caught_by=["choice-filter.image"])
class ChoiceIgnoresImages(Fit):
    """A pool with another image may be chosen."""

    @override
    def shares_image(self, wanted: Json, offered: Json) -> bool:
        return True


@mutant("choice-ignores-requests", caught_by=["choice-filter.requests"])
class ChoiceIgnoresRequests(Fit):
    """A pool whose pods are too small may be chosen."""

    @override
    def covers_requests(self, wanted: Json, offered: Json) -> bool:
        return True


@mutant("choice-ignores-node-selector", caught_by=["choice-filter.node-selector"])
class ChoiceIgnoresNodeSelector(Fit):
    """The sandbox's node selector plays no part."""

    @override
    def meets_selector(self, wanted: Json, labels: Mapping[str, str]) -> bool:
        return True


@mutant("choice-ignores-affinity", caught_by=["choice-filter.labels"])
class ChoiceIgnoresAffinity(Fit):
    """The sandbox's required node affinity plays no part."""

    @override
    def meets_affinity(self, wanted: Json, labels: Mapping[str, str]) -> bool:
        return True


@mutant("choice-falls-back-on-any-pool", caught_by=["choice-none-fits"])
class ChoiceFallsBackOnAnyPool(PoolChooser):
    """If no pool fits, one is chosen all the same."""

    @override
    def choose(self, sandbox: BatchSandbox) -> Pool | None:
        return super().choose(sandbox) or next(iter(self.candidates(sandbox)), None)


@mutant("chooses-by-idle-count", caught_by=["choice-least-allocated"])
class ChoosesByIdleCount(PoolChooser):
    """The pool with the most idle pods is chosen, whatever its share of held ones."""

    @override
    def load(self, pool: Pool) -> float:
        return -sum(map(self.ledger.is_idle, self.ledger.owned_by(pool)))


@mutant("new-pool-wakes-no-choice", caught_by=["choice-late-pool"])
class NewPoolWakesNoChoice(SideWakeups):
    """A sandbox that found no pool never looks again."""

    @override
    def choices(self, queue: WorkQueue, config_maps: Store[ConfigMap]) -> None:
        self.follow(queue, lambda sandbox: sandbox.spec.get("poolRef") == keys.ANY_POOL)


@mutant("template-bars-grants", caught_by=["choice-with-template"])
class TemplateBarsGrants(Slots):
    """The pool takes a sandbox with a template for a direct one, so nobody gives it pods."""

    @override
    def may_receive(self, sandbox: BatchSandbox) -> bool:
        return "template" not in sandbox.spec and super().may_receive(sandbox)


@mutant("expiry-waits-for-choice", caught_by=["choice-expiry"])
class ExpiryWaitsForChoice(Expiry):
    """No expiry timer is set until a pool has been chosen."""

    @override
    def deadline(self, sandbox: BatchSandbox) -> float | None:
        return None if sandbox.spec.get("poolRef") == keys.ANY_POOL else super().deadline(sandbox)
