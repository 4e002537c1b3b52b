"""Bugs in the finer rules of choosing a pool: room, sums, operators and profiles."""

from collections.abc import Mapping, Sequence
from typing import Any

from typing_extensions import override

from ...opensandbox.choice import PoolChooser
from ...opensandbox.choice_profile import Profile
from ...opensandbox.fit import Fit
from ...opensandbox.objects import BatchSandbox, Pool
from ...runtime.objects import Json
from ..registry import mutant


@mutant("choice-ignores-room", caught_by=["choice-room", "choice-waits-for-room"])
class ChoiceIgnoresRoom(PoolChooser):
    """A pool is chosen however few pods it may have."""

    @override
    def room(self, pool: Pool) -> int:
        return 2**31


@mutant("held-pods-take-no-room", caught_by=["choice-room", "choice-waits-for-room"])
class HeldPodsTakeNoRoom(PoolChooser):
    """A pool's greatest size is taken for its room, whatever is held."""

    @override
    def taken(self, borrower: BatchSandbox) -> int:
        return 0


@mutant("room-is-idle-pods", caught_by=["choice-room"])
class RoomIsIdlePods(PoolChooser):
    """A pool that would have to grow is not chosen."""

    @override
    def room(self, pool: Pool) -> int:
        return sum(map(self.ledger.is_idle, self.ledger.owned_by(pool)))


@mutant("waiting-sandbox-takes-no-room", caught_by=["choice-skips-useless-pool"])
class WaitingSandboxTakesNoRoom(PoolChooser):
    """Room that is owed to a waiting sandbox is promised again."""

    @override
    def taken(self, borrower: BatchSandbox) -> int:
        return len(borrower.allocation.held)


@mutant("chooses-terminating-pool", caught_by=["choice-skips-useless-pool"])
class ChoosesTerminatingPool(PoolChooser):
    """A pool that is being deleted may be chosen."""

    @override
    def can_serve(self, pool: Pool) -> bool:
        return pool.terminating or super().can_serve(pool)


@mutant("chooses-pool-without-template", caught_by=["choice-skips-useless-pool"])
class ChoosesPoolWithoutTemplate(PoolChooser):
    """A pool that can make no pod may be chosen."""

    @override
    def can_serve(self, pool: Pool) -> bool:
        return not pool.terminating


@mutant("every-operator-means-in", caught_by=["choice-affinity-operators"])
class EveryOperatorMeansIn(Fit):
    """Each operator of a node affinity is read as In."""

    @override
    def meets_affinity(self, wanted: Json, labels: Mapping[str, str]) -> bool:
        return super().meets_affinity(self._with_in(wanted), labels)

    def _with_in(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: "In" if key == "operator" else self._with_in(each) for key, each in value.items()}
        return list(map(self._with_in, value)) if isinstance(value, list) else value


@mutant("requests-of-first-container", caught_by=["choice-sums-requests"])
class RequestsOfFirstContainer(Fit):
    """Only the first container's requests are compared."""

    @override
    def covers_requests(self, wanted: Json, offered: Json) -> bool:
        return super().covers_requests({"containers": (wanted.get("containers") or [])[:1]}, offered)


@mutant("ignores-profile", caught_by=["profile-labels", "profile-garbled"])
class IgnoresProfile(PoolChooser):
    """The default rules decide, whatever the ConfigMap says."""

    @override
    def profile(self, sandbox: BatchSandbox) -> Profile:
        return Profile()


@mutant("absent-labels-are-equal", caught_by=["profile-labels"])
class AbsentLabelsAreEqual(Fit):
    """A sandbox without the compared label fits a pool without it."""

    @override
    def shares_labels(self, sandbox: BatchSandbox, pool: Pool, keys: Sequence[str]) -> bool:
        return all(sandbox.labels.get(key) == pool.labels.get(key) for key in keys)


@mutant("keeps-last-profile", caught_by=["profile-garbled", "profile-deleted"])
class KeepsLastProfile(PoolChooser):
    """A profile stays in force after its ConfigMap is garbled or deleted."""

    _last = Profile()

    @override
    def profile(self, sandbox: BatchSandbox) -> Profile:
        if (profile := super().profile(sandbox)) != Profile():
            self._last = profile
        return self._last
