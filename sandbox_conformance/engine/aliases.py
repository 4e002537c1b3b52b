"""Retired step phrases. Each is reworded as a core form before it is bound, so needs no proof of its own."""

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
    """The new phrase. Here and in `rows`, {0}, {1} and so on stand for the parameters of `phrase`."""
    rows: Table
    """Table rows that the core form gets ahead of the step's own rows."""
    table: Callable[..., Table] | None
    """Converts the step's rows to the core form's, given the parameters' texts. May raise ValueError."""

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
    """Writes a string as a table cell, in quotes unless YAML would read it as it stands."""
    return text if re.fullmatch(r"(?!null$)\w[\w./:-]*(?<!:)", text, re.IGNORECASE) else json.dumps(text)


def key_of_map(key: str) -> str:
    """Writes a map key as the last segment of a field path: `.key`, or `["example.com/key"]`."""
    return f".{key}" if re.fullmatch(r"[\w-]+", key) else f'["{key}"]'
