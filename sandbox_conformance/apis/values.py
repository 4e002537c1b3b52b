"""Readers of the values in steps. Each raises ValueError for one that can never occur."""

import contextlib
import difflib
import re
from collections.abc import Callable, Collection, Iterator, Mapping

from ..apiserver import names
from ..kube.resources import Resource

Readers = Mapping[str, Callable[[str], object]]


def one_of(*words: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text not in words:
            raise ValueError(f"{text!r} cannot occur here: write {', '.join(words[:-1])} or {words[-1]}")
        return text

    return read


def count(text: str) -> int:
    if not re.fullmatch("0|[1-9][0-9]*", text):
        raise ValueError(f"{text!r} cannot occur here: write a whole number from 0")
    return int(text)


def reason(known: Collection[str]) -> Callable[[str], str]:
    """A reader of condition reasons.

    A controller may give reasons of its own, so only a near miss of a known one is refused as a typo.
    """
    by_lower = {each.lower(): each for each in known}

    def read(text: str) -> str:
        if not re.fullmatch("[A-Za-z][A-Za-z0-9_,:]*", text):
            raise ValueError(f"{text!r} cannot be a reason, which is one word")
        likeness = 0.6 if text[0].islower() else 0.85  # reasons are in CamelCase
        if text not in known and (near := difflib.get_close_matches(text.lower(), by_lower, 1, likeness)):
            raise ValueError(f"no reason is spelt {text!r}; did you mean {by_lower[near[0]]!r}?")
        return text

    return read


def label_key(text: str) -> str:
    if problems := names.qualified_name(text):
        raise ValueError(f"{text!r} cannot be a key: {problems[0]}")
    return text


def image(text: str) -> str:
    if len(text.split()) != 1:
        raise ValueError(f"{text!r} cannot be an image, which is one word")
    return text


CONDITION = one_of("True", "False", "Unknown")


@contextlib.contextmanager
def reading_row(key: str, text: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"the table row '{key} | {text}' cannot be read: {error}") from None


def read_rows(readers: Readers, table: Mapping[str, str]) -> None:
    for key, text in table.items():
        with reading_row(key, text):
            readers.get(key, str)(text)


# Rules for `accepts`, whose parameters are named as those of the step.


def rows(*readers: Readers) -> Callable[[Mapping[str, str]], None]:
    joined = {key: read for each in readers for key, read in each.items()}
    return lambda table: read_rows(joined, table)


def reported(by_kind: Mapping[Resource, Readers], resource: Resource, table: Mapping[str, str]) -> None:
    readers = by_kind.get(resource, {})
    if lacking := [key for key in table if key not in readers]:
        raise ValueError(f"no {resource.kind} reports {lacking[0]!r}")
    read_rows(readers, table)


def on_a_node(node: str) -> None:
    one_of("a", "b", "c")(node)
