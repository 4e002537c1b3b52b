"""Turns a history into what a person needs in order to understand a failure."""

import re
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import orjson

from ..apis import Adapter
from ..apis.pods import short
from ..gateway import Call
from ..gateway.calls import UNREAD
from ..history import Change, replay
from ..kube import objects
from ..kube.resources import PODS
from ..kube.transport import Obj
from .differences import changed_fields
from .drawing import Drawing
from .redaction import log_tail, redact, redact_object
from .results import Failure, Timeline
from .rig import Rig
from .stops import Check

_EVENTS_SHOWN = 8
_KEPT_BYTES = 16 * 2**20
_LONG_NAME = re.compile(r"[\w.-]{60,}")


class Evidence:
    def __init__(
        self, rig: Rig, adapter: Adapter, history: Sequence[Change], names: Mapping[str, str] | None = None
    ) -> None:
        """`names` are the objects' real names, by what the scenario calls them."""
        self._rig = rig
        self._names = names or {}
        self._adapter = adapter
        self._history = history
        self._kinds = (PODS, *adapter.nouns.values())

    def breaking_change(self, check: Check, since: int) -> Change | None:
        """The last change that took `check` from met to unmet, if the controller made it after `since`."""
        breaking, held = None, False
        if len(self._history) <= 2000:  # a check may look at every object
            for change, state in replay(self._history):
                holds = not check(state)
                breaking, held = (change if held and not holds else breaking), holds
        return breaking if breaking and breaking.call and breaking.version > since else None

    def add_write(self, failure: Failure, culprit: Change | Call) -> None:
        """Adds to the failure which write broke the promise, and what that write changed."""
        if isinstance(culprit, Call):
            call: Call | None = culprit
            change = next((each for each in self._history if each.call is culprit), None)
        else:
            call, change = culprit.call, culprit
        if change:
            failure["write"], failure["changed"] = self._event(change), self._changed(change)
        if call:
            failure["write"] = f"{self.seconds(call.at):.2f}s {call.line()}"
            kinds = {each.resource for each in self._history}
            if not change and call.does and call.status and call.target and any(map(call.target.is_a, kinds)):
                failure["changed"] = ["nothing changed"]
            if call.body not in ("", UNREAD):
                failure["body"] = call.body

    def refusals(self, until: float) -> list[str]:
        """The last few different requests that the cluster refused, not counting those that a fault hit."""
        calls = (call for call in self._rig.gateway.calls if call.at <= until and not call.fault)
        different = {(call.verb, call.path, call.refusal): call for call in calls if _went_wrong(call)}
        return [self._refusal(call) for call in list(different.values())[-3:]]

    def aliases(self, words: str) -> dict[str, str]:
        """The real name of each object that `words` mention by an alias, keyed by the alias."""
        return {
            alias: _abridged(name)
            for alias, name in self._names.items()
            if f'"{alias}"' in words and alias != name
        }

    def events(self, until: float) -> list[str]:
        """Lines on the last few changes and refusals, leaving out versions that read like the one before."""
        changes = [change for change in self._history if change.at <= until and self._matters(change)]
        lines = [(change.at, self._event(change)) for change in changes[-_EVENTS_SHOWN:]]
        refused = [call for call in self._rig.gateway.calls if call.at <= until and _went_wrong(call)]
        lines += [(call.at, f"{self.seconds(call.at):.2f}s {self._refusal(call)}") for call in refused[-3:]]
        return [line for _, line in sorted(lines)]

    def timeline(self, culprit: Change | Call | None, words: str) -> Timeline:
        """The data for the failure's picture. Objects named in its text, `words`, get a lane first."""
        drawn = [change for change in self._history if change.resource in self._kinds]
        drawing = Drawing(self._rig, self._adapter, drawn, self._names)
        try:
            return redact(self._rig, drawing.timeline(culprit, words))
        except Exception:
            # An object too malformed to draw must not turn the failure into an error.
            return Timeline(seconds=self.seconds(time.monotonic()), lanes=[], omitted=0, faults=[])

    def log_tail(self) -> list[str]:
        return log_tail(self._rig)

    def files(self) -> dict[str, str]:
        calls = (call.to_json(self._rig.began) for call in reversed(self._rig.gateway.calls))
        return {
            "controller.log": redact(self._rig, self._rig.controller.log()),
            "requests.jsonl": self._last_lines(calls),
            "history.jsonl": self._last_lines(map(self._record, reversed(self._history))),
        }

    def seconds(self, moment: float) -> float:
        return round(moment - self._rig.began, 3)

    def _last_lines(self, newest_first: Iterable[dict[str, Any]]) -> str:
        lines, size = [], 0
        for record in newest_first:
            line = orjson.dumps(redact(self._rig, record), option=orjson.OPT_APPEND_NEWLINE)
            if (size := size + len(line)) > _KEPT_BYTES:
                break
            lines.append(line)
        return b"".join(reversed(lines)).decode()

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
        return self._describe(change, change.after) if change.after else "gone"

    def _describe(self, change: Change, obj: Obj) -> str:
        return self._adapter.describe(change.resource, obj) if change.resource in self._kinds else "exists"

    def _matters(self, change: Change) -> bool:
        return not change.before or self._describe(change, change.before) != self._summary(change)

    def _refusal(self, call: Call) -> str:
        what = short(call.path.rpartition("/namespaces/")[2].partition("/")[2] or call.path)
        # A message may quote a long name twice before it gives the cause.
        cause = _LONG_NAME.sub(lambda found: _abridged(found[0]), redact(self._rig, call.refusal))
        return f"{call.verb} {what}: " + (f"fault: {call.fault}" if call.fault else f"{call.status} {cause}")

    def _subject(self, change: Change) -> str:
        return f"{self._adapter.noun(change.resource)} {short(objects.name(change.obj))}"

    def _event(self, change: Change) -> str:
        what = f"{self._subject(change)}: {self._summary(change)}"
        return f"{self.seconds(change.at):.2f}s {what} [{self._author(change)}]"

    def _changed(self, change: Change) -> list[str]:
        if change.after is None:
            return [f"deleted {self._subject(change)}"]
        before = change.before and redact_object(self._rig, change.resource, change.before)
        fields = changed_fields(before, redact_object(self._rig, change.resource, change.after))
        verb = "deleted" if change.deletes else "changed" if before else "created"
        return [f"{verb} {self._subject(change)}", *fields]


def _abridged(name: str) -> str:
    return name if short(name) == name else f"{short(name)} ({len(name)} characters)"


def _went_wrong(call: Call) -> bool:
    return bool(call.fault) or (not call.is_chatter and (call.status or 0) in (400, 403, 413, 415, 422))
