"""What a load came to: its figures, and whether the suite or the machine was the limit."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from .. import shapes
from ..gateway import Call
from ..history import Change
from ..kube import objects
from ..kube.transport import Obj
from ..shapes import Shape
from .offering import Offer
from .results import LoadFigures

LAG = "lag from claim to Ready"


def figures_of(shape: Shape) -> LoadFigures:
    return LoadFigures(nodes=shape.nodes, pool=shape.pool, rate=shape.rate, seconds=shape.seconds)


class LoadAccount:
    def __init__(
        self, shape: Shape, offer: Offer, history: Sequence[Change], is_ready: Callable[[Obj], bool]
    ) -> None:
        """`history` is closed and blamed, and `offer` has a claim at least."""
        self._shape, self._offer = shape, offer
        claims = {objects.uid(each.obj): each for each in offer.claims}
        self._began = min(each.due for each in offer.claims)
        ready: dict[str, float] = {}
        # When each change arrived on the suite's watch, and how long after the reply to its write.
        arrivals = [(change.at, change.at - change.made_at) for change in history]
        for change in history:
            if claim := claims.get(uid := objects.uid(change.obj)):
                if change.before is None:
                    arrivals.append((change.at, change.at - claim.answered))
                if uid not in ready and change.after and is_ready(change.after):
                    ready[uid] = change.made_at
        # From the sending: a claim's arrival on a watch that is behind would make its lag look short.
        self.lags = [at - claims[uid].sent for uid, at in ready.items()]
        answered = max(each.answered for each in offer.claims)
        last_change = max([answered, *(change.at for change in history)])
        self._ended = max([answered, *ready.values()]) if len(ready) == len(claims) else last_change
        self._rate = len(claims) / (answered - self._began + 1 / shape.rate)
        self._late = max(each.answered - each.due for each in offer.claims)
        self._watch_lag = max(
            (lag for at, lag in arrivals if at >= self._began and at - lag <= self._ended), default=0.0
        )
        pulses = [each for each in offer.pulses if each.at - each.late <= self._ended]
        self._loop_lag = max(each.late for each in pulses)
        self._watched = pulses[-1].at - pulses[0].at
        self._worked = pulses[-1].worked - pulses[0].worked

    def figures(self, calls: Iterable[Call]) -> LoadFigures:
        count = len(self._offer.claims)
        writes = Counter(
            f"{call.verb} {'/'.join(filter(None, (call.target.plural, call.target.subresource)))}"
            for call in calls
            if call.target and call.is_write and not call.is_chatter and call.at >= self._began
        )
        return {
            **figures_of(self._shape),
            "claims": count,
            "offeredRate": round(self._rate, 1),
            "writesPerClaim": round(writes.total() / count, 2),
            "writes": dict(writes.most_common()),
        }

    def strains(self, tolerance: float) -> Iterator[str]:
        """Each sign that the suite or the machine was the limit. `tolerance` is how late anything may be."""
        if self._rate < shapes.LEAST_SHARE_OFFERED * self._shape.rate:
            yield f"it offered {self._rate:.1f} claims a second, not {self._shape.rate:g}"
        if self._late > tolerance:
            yield f"a claim was made {self._late:.1f} s late"
        if self._loop_lag > tolerance:
            yield f"its event loop ran {self._loop_lag:.1f} s behind"
        if self._watch_lag > tolerance:
            yield f"its watch ran {self._watch_lag:.1f} s behind"
        # Busy cores were no limit if every claim was served promptly all the same.
        if len(self.lags) < len(self._offer.claims) or max(self.lags) > tolerance:
            yield from self._lack_of_cores(tolerance)

    def _lack_of_cores(self, tolerance: float) -> Iterator[str]:
        if self._worked > max(tolerance, shapes.MOST_SHARE_BUSY * self._watched):
            yield f"its event loop was busy for {self._worked:.1f} of {self._watched:.1f} s"
        starved, span = self._offer.starved, self._offer.pulses[-1].at - self._began
        if starved > max(2 * tolerance, shapes.MOST_SHARE_STARVED * span):  # one tolerance for each
            yield f"it and the controller waited {starved:.1f} s for a core, in {span:.1f} s"
