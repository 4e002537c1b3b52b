"""A sandbox's record of pool pods. These annotations are the only durable record of who holds what."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from . import keys

Annotations = dict[str, str | None]


class AllocationRecord:
    def __init__(self, annotations: Mapping[str, str]) -> None:
        granted = parse_pods(annotations.get(keys.ALLOC_STATUS))
        released = parse_pods(annotations.get(keys.ALLOC_RELEASED))
        self.readable = granted is not None and released is not None
        self.granted = granted or []
        self.released = released or []
        self.requested = set(parse_pods(annotations.get(keys.ALLOC_RELEASE)) or [])
        self.giving_back = parse_pods(annotations.get(keys.GIVING_BACK)) or []
        self._annotations = annotations

    @cached_property
    def held(self) -> list[str]:
        """The names of the pods that are granted and not yet released, in grant order."""
        return _without(self.granted, self.released) if self.readable else []

    @cached_property
    def serving(self) -> list[str]:
        """The held pods that are not on their way back."""
        return _without(self.held, [*self.requested, *self.giving_back])

    @cached_property
    def traces(self) -> list[str]:
        """Whatever in an unreadable record could be the name or the address of a held pod."""
        if self.readable:
            return []
        text = " ".join(self._annotations.get(key, "") for key in (keys.ALLOC_STATUS, keys.ENDPOINTS))
        return re.findall(r"[a-z0-9.:-]+", text)

    def after_grant(self, pods: Sequence[str]) -> Annotations:
        changes: Annotations = {keys.ALLOC_STATUS: format_pods([*_without(self.granted, pods), *pods])}
        if not set(pods).isdisjoint(self.released):
            changes[keys.ALLOC_RELEASED] = format_pods(_without(self.released, pods))
        return changes

    def after_giving_back(self, pods: Sequence[str]) -> Annotations:
        return {keys.GIVING_BACK: format_pods([*_without(self.giving_back, pods), *pods])}

    def after_request(self, pods: Sequence[str]) -> Annotations:
        return {keys.ALLOC_RELEASE: format_pods(sorted(self.requested.union(pods)))}

    def after_release(self, pods: Sequence[str]) -> Annotations:
        unfinished = _without(self.giving_back, pods)
        return {
            keys.ALLOC_RELEASED: format_pods([*_without(self.released, pods), *pods]),
            keys.GIVING_BACK: format_pods(unfinished) if unfinished else None,
        }


def parse_pods(text: str | None) -> list[str] | None:
    """The names in `{"pods": [...]}`, each once, or None if the text is malformed."""
    try:
        pods = json.loads(text or "{}").get("pods") or []
    except (ValueError, AttributeError, RecursionError):
        return None
    if isinstance(pods, list) and all(isinstance(pod, str) and _POD_NAME.fullmatch(pod) for pod in pods):
        return list(dict.fromkeys(pods))
    return None


def format_pods(pods: Sequence[str]) -> str:
    return json.dumps({"pods": pods}, separators=(",", ":"))


def _without(pods: Sequence[str], others: Sequence[str]) -> list[str]:
    excluded = set(others)
    return [pod for pod in pods if pod not in excluded]


# Names end up in request paths, so nothing else may pass for one.
_POD_NAME = re.compile(r"[a-z0-9][a-z0-9.-]{0,252}")
