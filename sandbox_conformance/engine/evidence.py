"""Turns a history into what a person needs in order to understand a failure."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import orjson

from ..apis import Adapter
from ..apis.pods import short
from ..gateway import Call
from ..history import Change, State, key_of, replay
from ..kube import objects
from ..kube.resources import PODS
from .expectations import Check
from .results import Condition, InjectedFault, Lane, Mark, Span, Timeline
from .rig import Rig
from .scenario import OTHER_NAMESPACE

T = TypeVar("T")

_EVENTS_SHOWN = 8
_LOG_LINES_SHOWN = 8
_KEPT_RECORDS = 20_000
MAX_LANES = 14
MAX_SPANS = 30
MAX_HITS = 24
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Evidence:
    def __init__(self, rig: Rig, adapter: Adapter, history: Sequence[Change]) -> None:
        self._rig = rig
        self._adapter = adapter
        self._history = history

    def breaking_change(self, check: Check, since: int) -> Change | None:
        """The last change after that version that took the expectation from met to unmet."""
        breaking, held = None, False
        if len(self._history) <= 2000:  # a check may look at every object
            for change, state in replay(self._history):
                holds = not check(state)
                breaking, held = (change if held and not holds else breaking), holds
        return breaking if breaking and breaking.call and breaking.version > since else None

    def write(self, culprit: Change | Call) -> str:
        if isinstance(culprit, Call):
            return f"{self.seconds(culprit.at):.2f}s {culprit}"
        return self.write(culprit.call) if culprit.call else self._event(culprit)

    def events(self, until: float) -> list[str]:
        """The last few things that happened, leaving out versions that read like the one before."""
        changes = [change for change in self._history if change.at <= until and self._matters(change)]
        lines = [(change.at, self._event(change)) for change in changes[-_EVENTS_SHOWN:]]
        refused = [call for call in self._rig.gateway.calls if call.at <= until and _went_wrong(call)]
        for call in refused[-3:]:
            why = f"fault: {call.fault}" if call.fault else f"{call.status} {call.refusal}"
            what = (
                f"{call.verb} {short(call.path.rpartition('/namespaces/')[2].partition('/')[2] or call.path)}"
            )
            lines.append((call.at, f"{self.seconds(call.at):.2f}s {what}: {why}"))
        return [line for _, line in sorted(lines)]

    def timeline(self, culprit: Change | Call | None, words: str) -> Timeline:
        """`words` describe the failure: the objects that they name get a lane first."""
        drawing = _Drawing(self._rig, self._adapter, self._history)
        try:
            return redact(self._rig, drawing.timeline(culprit, words))
        except Exception:
            # An object too malformed to draw must not turn the failure into an error.
            return Timeline(seconds=self.seconds(time.monotonic()), lanes=[], omitted=0, faults=[])

    def log_tail(self) -> list[str]:
        return log_tail(self._rig)

    def files(self) -> dict[str, str]:
        calls = (call.to_json(self._rig.began) for call in self._rig.gateway.calls[-_KEPT_RECORDS:])
        return {
            "controller.log": redact(self._rig, self._rig.controller.log()),
            "requests.jsonl": self._lines(calls),
            "history.jsonl": self._lines(map(self._record, self._history[-_KEPT_RECORDS:])),
        }

    def seconds(self, moment: float) -> float:
        return round(moment - self._rig.began, 3)

    def _lines(self, records: Iterable[dict[str, Any]]) -> str:
        return "".join(orjson.dumps(redact(self._rig, record)).decode() + "\n" for record in records)

    def _record(self, change: Change) -> dict[str, Any]:
        return {
            "version": change.version,
            "at": self.seconds(change.at),
            "type": "DELETED" if change.after is None else "MODIFIED" if change.before else "ADDED",
            "by": self._author(change),
            "summary": self._summary(change),
            "object": change.obj,
        }

    def _author(self, change: Change) -> str:
        return (
            "controller"
            if change.call
            else "suite"
            if change.version in self._rig.own_versions
            else "cluster"
        )

    def _summary(self, change: Change) -> str:
        return self._adapter.describe(change.resource, change.after) if change.after else "gone"

    def _matters(self, change: Change) -> bool:
        return not change.before or self._adapter.describe(change.resource, change.before) != self._summary(
            change
        )

    def _event(self, change: Change) -> str:
        subject = f"{self._adapter.noun(change.resource)} {short(objects.name(change.obj))}"
        return f"{self.seconds(change.at):.2f}s {subject}: {self._summary(change)} [{self._author(change)}]"


class _Drawing:
    """A history cut down to a few lanes. Objects go by uid, so that a namesake gets a lane of its own."""

    def __init__(self, rig: Rig, adapter: Adapter, history: Sequence[Change]) -> None:
        self._rig = rig
        self._adapter = adapter
        self._history = history
        self._pools = adapter.nouns.get("pool")
        self._last = {objects.uid(change.obj): change for change in history}
        self._related: dict[str, set[str]] = defaultdict(set)

    def timeline(self, culprit: Change | Call | None, words: str) -> Timeline:
        end = time.monotonic()
        self._relate()
        blamed = self._subject(culprit)
        chosen = self._choose(blamed, set(re.findall(r"[\w./-]*\w", words)))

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
        """Finds who ever had which pod. Asking everyone at every version would take minutes in a burst."""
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
        spans: dict[str, list[Span]] = {uid: [] for uid in chosen}
        at = 0.0
        for change, state in replay(self._history):
            if objects.uid(change.obj) not in near and objects.uid(change.obj) not in spans:
                continue
            at = max(at, self._at(change.at))  # separate watches arrive out of order
            held = {uid: self._pods(state, uid) for uid in holders}
            keys = [key_of(self._last[uid].obj) for uid in pools]
            idle = {objects.uid(pod) for key in keys for pod in self._adapter.idle_pods(state, key)}
            for uid, lane in spans.items():
                for latest in state.life(self._last[uid].obj)[-1:]:
                    text = self._adapter.describe(latest.resource, latest.after) if latest.after else "gone"
                    span = Span(at=at, state=self._condition(latest), text=redact(self._rig, text)[:200])
                    if uid in idle:
                        span["idle"] = True
                    elif names := [f"{self._noun(h)} {self._name(h)}" for h in holders if uid in held[h]]:
                        span["holders"] = names[:4]
                    if not lane or {**lane[-1], "at": at} != span:
                        lane.append(span)
        return [
            Lane(kind=self._noun(uid), name=self._name(uid), spans=_elide(spans[uid], focus))
            for uid in chosen
        ]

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


def _elide(spans: list[Span], focus: float) -> list[Span]:
    """Keeps the first, the last and those around `focus`. A span says where others are left out."""
    if len(spans) <= MAX_SPANS:
        return spans
    nearest = sum(span["at"] <= focus for span in spans)
    window = MAX_SPANS - 4
    start = min(max(1, nearest - window + 4), len(spans) - 1 - window)

    def gap(left_out: list[Span]) -> list[Span]:
        text = f"{len(left_out)} changes left out"
        return [Span(at=left_out[0]["at"], state="elided", text=text)] if len(left_out) > 1 else left_out

    stop = start + window
    return [spans[0], *gap(spans[1:start]), *spans[start:stop], *gap(spans[stop:-1]), spans[-1]]


def _went_wrong(call: Call) -> bool:
    return bool(call.fault) or (not call.is_chatter and (call.status or 0) in (400, 403, 413, 415, 422))


def log_tail(rig: Rig) -> list[str]:
    lines = redact(rig, rig.controller.log()).splitlines()
    return [_TERMINAL_CODES.sub("", line)[:300] for line in lines[-_LOG_LINES_SHOWN:]]


def redact(rig: Rig, value: T) -> T:
    """The same JSON value without the token and the configured environment's values."""

    def clean(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: clean(each) for key, each in item.items()}
        if isinstance(item, list):
            return [clean(each) for each in item]
        if isinstance(item, str):
            for secret in rig.controller.secrets:
                item = item.replace(secret, "[redacted]")
        return item

    cleaned: T = clean(value)
    return cleaned
