"""Readers of the values in steps. Each raises ValueError for one that can never occur."""

import difflib
import re
from collections.abc import Callable, Collection, Mapping

from ..apiserver import names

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
    """A controller may give reasons of its own, so only a near miss of a known one is taken for a slip."""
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


def read_rows(readers: Readers, table: Mapping[str, str]) -> None:
    for key, text in table.items():
        try:
            readers.get(key, str)(text)
        except ValueError as error:
            raise ValueError(f"the table row '{key} | {text}' cannot be read: {error}") from None


# Rules for `accepts`, whose parameters are named as those of the step.


def rows(*readers: Readers) -> Callable[[Mapping[str, str]], None]:
    joined = {key: read for each in readers for key, read in each.items()}
    return lambda table: read_rows(joined, table)


def in_order(least: int, most: int) -> None:
    if least > most:
        raise ValueError(f"no number is from {least} to {most}")


def breakable(least: int) -> None:
    if least == 0:
        raise ValueError("nothing is ever fewer than 0, so this step cannot fail")


def on_a_node(node: str) -> None:
    one_of("a", "b", "c")(node)
