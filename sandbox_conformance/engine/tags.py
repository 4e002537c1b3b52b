"""Tells a user's own tags from ours, and from those that were meant to be ours or pytest's."""

import difflib
import re
import unicodedata
from collections.abc import Collection

from ..apis import ADAPTERS
from ..errors import unknown

PREFIXES = ("@api:", "@feature:", "@id:")
SLOW = "@slow"
MARKER = "conformance"
"""The pytest marker that every scenario has."""

_ACTING_MARKERS = {
    *("skip", "skipif", "xfail", "parametrize", "usefixtures", "filterwarnings", "xdist_group"),
    *("allure_label", "allure_link", "allure_description", "allure_description_html"),
}
_WORDS_NEAR_SLOW = ("flow", "low", "show", "slot")


def is_ours(tag: str) -> bool:
    return tag == SLOW or tag.startswith(PREFIXES)


def marker_of(name: str) -> str:
    """The pytest marker for a tag, given without its @. pytest cannot register a colon or a bracket."""
    return re.sub(r"[^\w+./-]", "_", name).lstrip("_")


def is_reserved(name: str) -> bool:
    """Whether the marker of that name has a meaning besides that of a feature."""
    return name in (MARKER, SLOW[1:], *ADAPTERS, *_ACTING_MARKERS)


def objection_to(tag: str, features: Collection[str]) -> str | None:
    """Says why a user may not have this tag, or returns None.

    Near misses are refused, since a mistyped @feature: would move a scenario to core.
    """
    name = unicodedata.normalize("NFKC", tag[1:]).casefold()
    marker = marker_of(name)
    if "," in name or not marker:
        return f"{tag!r} is not a tag; a tag is @ and a name, with spaces between tags"
    if marker in features:
        return f"unknown tag {tag!r}; for the feature, write @feature:{marker}"
    if marker in ADAPTERS:
        return f"unknown tag {tag!r}; for the API, write @api:{marker}"
    if meant := _near_miss(name, features):
        return f"{unknown('tag', tag, [meant])}. A tag of your own must differ more from it"
    if marker == MARKER:
        return f"every scenario has the marker {MARKER}; remove the tag {tag!r}"
    if marker in _ACTING_MARKERS:
        return (
            f"the tag {tag!r} would not do what pytest's marker does; rename it. "
            "To excuse a scenario, list it under knownFailures, or give it a feature that is not claimed"
        )
    return None


def _near_miss(name: str, features: Collection[str]) -> str | None:
    head, *value = re.split(r"[:=;]", name.strip("_.:;"), maxsplit=1)
    word, _, rest = re.sub(r"[\W_]", "-", name).partition("-")
    if _is_near(head, "feature", 0.8) or (value and head in ("feat", "feats")):
        return "@feature:"
    if (_is_near(word, "feature", 0.8) and rest in features) or name.removeprefix("feature") in features:
        return "@feature:"
    if head == "api" or (_is_near(word, "api", 0.6) and rest in ADAPTERS):
        return "@api:"
    if head == "id" or (value and head in ("ids", "idd", "iid", "di")):
        return "@id:"
    return SLOW if _is_near(head, "slow", 0.75) and head not in _WORDS_NEAR_SLOW else None


def _is_near(word: str, ours: str, ratio: float) -> bool:
    return abs(len(word) - len(ours)) < 2 and difflib.SequenceMatcher(None, word, ours).ratio() >= ratio
