"""Builds the data for a failure's timeline picture, with a lane for each object that matters."""

import re
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ..apis import Adapter
from ..apis.pods import short
from ..gateway import Call
from ..history import Change, State, key_of, replay
from ..kube import objects
from ..kube.resources import PODS
from .redaction import redact
from .results import Condition, InjectedFault, Lane, LaneSpan, Mark, Timeline
from .rig import Rig
from .scenario import OTHER_NAMESPACE

MAX_LANES = 14
MAX_SPANS = 30
MAX_HITS = 24


class Drawing:
    """Cuts a history down to a few lanes, one for each UID, so that a re-created object gets its own."""

    def __init__(
        self, rig: Rig, adapter: Adapter, history: Sequence[Change], names: Mapping[str, str]
    ) -> None:
        self._rig = rig
        self._aliases = {name: alias for alias, name in names.items() if alias != name}
        self._adapter = adapter
        self._history = history
        self._pools = adapter.nouns.get("pool")
        self._last = {objects.uid(change.obj): change for change in history}
        self._related: dict[str, set[str]] = defaultdict(set)

    def timeline(self, culprit: Change | Call | None, words: str) -> Timeline:
        end = time.monotonic()
        self._relate()
        blamed = self._subject(culprit)
        named = set(re.findall(r"[\w./-]*\w", words))
        named |= {short(name) for name, alias in self._aliases.items() if alias in named}
        chosen = self._choose(blamed, named)

        def mark(at: float, uid: str | None) -> Mark:
            return Mark(at=self._at(at), lane=chosen.index(uid)) if uid in chosen else Mark(at=self._at(at))

        faults = []
        for fault in self._rig.gateway.faults:
            calls = dict(enumerate(fault.calls))
            picks = {round(n * (len(fault.fired) - 1) / (MAX_HITS - 1)) for n in range(MAX_HITS)}
            hits = [mark(at, self._subject(calls.get(n))) for n, at in enumerate(fault.fired) if n in picks]
            faults.append(InjectedFault(description=fault.description, fired=len(fault.fired), hits=hits))
        timeline = Timeline(
            seconds=self._at(end),
            lanes=self._lanes(chosen, self._at(culprit.at if culprit else end)),
            omitted=len(self._last) - len(chosen),
            faults=faults,
        )
        if culprit:
            timeline["write"] = mark(culprit.at, blamed)
        return timeline

    def _at(self, moment: float) -> float:
        return round(moment - self._rig.began, 3)

    def _subject(self, event: Change | Call | None) -> str | None:
        if isinstance(event, Change):
            return objects.uid(event.obj)
        if event is None or event.target is None or event.uid in self._last:
            return event.uid if event else None
        target = event.target
        for uid, change in self._last.items():
            named = key_of(change.obj) == (target.namespace, target.name) and target.is_a(change.resource)
            if named and (change.after or change.at >= event.at):
                return uid
        return None

    def _relate(self) -> None:
        """Finds which objects ever had which pods."""
        # Asking every object at every version would take minutes in a burst, hence the stride.
        stride = 1 + len(self._history) * len(self._last) // 5000
        everyone = [uid for uid, change in self._last.items() if change.resource != PODS]
        for number, (change, state) in enumerate(replay(self._history), 1):
            own = [] if change.resource in (PODS, self._pools) else [objects.uid(change.obj)]
            for uid in own if number % stride and number < len(self._history) else everyone:
                for pod in self._pods(state, uid):
                    self._related[uid].add(pod)
                    self._related[pod].add(uid)

    def _pods(self, state: State, uid: str) -> list[str]:
        last = self._last[uid]
        pods = (
            self._adapter.pods_of(state, last.resource, key_of(last.obj)) if state.current(last.obj) else []
        )
        return [objects.uid(pod) for pod in pods]

    def _choose(self, blamed: str | None, named: set[str]) -> list[str]:
        def rank(uid: str) -> tuple[bool, bool, bool, float]:
            last = self._last[uid]
            return uid != blamed, self._name(uid) not in named, self._condition(last) != "unready", -last.at

        ranked = sorted(self._last, key=rank)
        wanted = [uid for uid in ranked if uid == blamed or self._name(uid) in named][: MAX_LANES // 2]
        for uid in ranked[:MAX_LANES]:
            related = sorted(
                self._related[uid], key=lambda each: (self._last[each].resource == PODS, rank(each))
            )
            wanted += [uid, *related[:4]]
        chosen = list(dict.fromkeys(wanted))[:MAX_LANES]
        kinds, born = [*self._adapter.nouns.values(), PODS], list(self._last)
        return sorted(chosen, key=lambda uid: (kinds.index(self._last[uid].resource), born.index(uid)))

    def _lanes(self, chosen: list[str], focus: float) -> list[Lane]:
        pods = [uid for uid in chosen if self._last[uid].resource == PODS]
        near = {uid for pod in pods for uid in self._related[pod]}
        pools = [uid for uid in near if self._last[uid].resource == self._pools]
        holders = sorted(near.difference(pools), key=self._name)
        spans: dict[str, list[LaneSpan]] = {uid: [] for uid in chosen}
        at = 0.0
        held: dict[str, list[str]] = {uid: [] for uid in holders}
        idle: set[str] = set()
        for change, state in replay(self._history):
            if objects.uid(change.obj) not in near and objects.uid(change.obj) not in spans:
                continue
            at = max(at, self._at(change.at))  # separate watches arrive out of order
            # A large pool reports thousands of times, which moves no pod, and finding the idle ones is slow.
            if change.resource != self._pools or not (change.before and change.after):
                held = {uid: self._pods(state, uid) for uid in holders}
                keys = [key_of(self._last[uid].obj) for uid in pools]
                idle = {objects.uid(pod) for key in keys for pod in self._adapter.idle_pods(state, key)}
            for uid, lane in spans.items():
                for latest in state.life(self._last[uid].obj)[-1:]:
                    text = self._adapter.describe(latest.resource, latest.after) if latest.after else "gone"
                    span = LaneSpan(at=at, state=self._condition(latest), text=redact(self._rig, text)[:200])
                    if uid in idle:
                        span["idle"] = True
                    elif names := [f"{self._noun(h)} {self._name(h)}" for h in holders if uid in held[h]]:
                        span["holders"] = names[:4]
                    if not lane or {**lane[-1], "at": at} != span:
                        lane.append(span)
        return [self._lane(uid, _elide(spans[uid], focus)) for uid in chosen]

    def _lane(self, uid: str, spans: list[LaneSpan]) -> Lane:
        lane, last = Lane(kind=self._noun(uid), name=self._name(uid), spans=spans), self._last[uid]
        # A pod may have its sandbox's name, but the scenario calls only the sandbox so.
        if last.resource != PODS and (alias := self._aliases.get(objects.name(last.obj))):
            lane["alias"] = alias
        return lane

    def _condition(self, change: Change) -> Condition:
        obj, is_pod = change.after, change.resource == PODS
        if obj is None:
            return "gone"
        if objects.pod_dead(obj) if is_pod else objects.terminating(obj):
            return "ending"
        if not is_pod and (
            change.resource == self._pools or change.resource.built_in or not obj.get("status")
        ):
            return "exists"
        return "ready" if (objects.pod_ready if is_pod else self._adapter.reports_ready)(obj) else "unready"

    def _noun(self, uid: str) -> str:
        return self._adapter.noun(self._last[uid].resource)

    def _name(self, uid: str) -> str:
        namespace, name = key_of(self._last[uid].obj)
        return ("" if namespace == self._rig.site.namespaces[0] else OTHER_NAMESPACE) + short(name)


def _elide(spans: list[LaneSpan], focus: float) -> list[LaneSpan]:
    """Shortens a lane to its first span, its last, and those around `focus`. A placeholder marks each gap."""
    if len(spans) <= MAX_SPANS:
        return spans
    nearest = sum(span["at"] <= focus for span in spans)
    window = MAX_SPANS - 4
    start = min(max(1, nearest - window + 4), len(spans) - 1 - window)

    def gap(left_out: list[LaneSpan]) -> list[LaneSpan]:
        text = f"{len(left_out)} changes left out"
        return [LaneSpan(at=left_out[0]["at"], state="elided", text=text)] if len(left_out) > 1 else left_out

    stop = start + window
    return [spans[0], *gap(spans[1:start]), *spans[start:stop], *gap(spans[stop:-1]), spans[-1]]
