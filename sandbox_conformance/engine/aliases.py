"""Retired phrases. Each is reworded as a core form before it is bound, so it needs no proof of its own."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

Table = Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Alias:
    api: str | None
    phrase: str
    core: str
    """Here and in `rows`, {0}, {1} and so on stand for the text of each parameter of the phrase."""
    rows: Table
    """They come before the step's own."""
    table: Callable[..., Table] | None
    """From the step's own rows and those texts to the core form's, if they differ. May raise ValueError."""

    def reword(self, texts: Sequence[str], table: Table) -> tuple[str, dict[str, str]]:
        rows = {key: value.format(*texts) for key, value in self.rows.items()}
        return self.core.format(*texts), {**rows, **(self.table(table, *texts) if self.table else table)}


ALIASES: list[Alias] = []


class Aliases:
    def __init__(self, api: str | None = None) -> None:
        self._api = api

    def add(
        self, phrase: str, core: str, rows: Table | None = None, table: Callable[..., Table] | None = None
    ) -> None:
        ALIASES.append(Alias(self._api, phrase, core, rows or {}, table))


def as_cell(text: str) -> str:
    """For a field that holds text. It needs no quotes unless YAML would make something else of it."""
    return text if re.fullmatch(r"(?!null$)\w[\w./:-]*(?<!:)", text, re.IGNORECASE) else json.dumps(text)


def key_of_map(key: str) -> str:
    """As the end of a field path."""
    return f".{key}" if re.fullmatch(r"[\w-]+", key) else f'["{key}"]'
