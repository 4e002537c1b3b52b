"""A scenario's evidence as a page, since a browser downloads a .log or .jsonl file and does not show it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from ..kube import objects
from . import pages
from .model import Entry

_SHOWN_CHARACTERS = 300_000
_HEADLINE = ("at", "by", "sender", "type", "verb", "path", "status", "refusal", "fault")


@dataclass(frozen=True)
class Excerpt:
    """The end of one evidence file."""

    name: str
    left_out: int
    lines: list[tuple[str, str]]
    """Each line's headline, and the details that are folded under it."""


def render(entry: Entry, files: Mapping[str, str]) -> str:
    return pages.render("evidence.html", entry=entry, excerpts=[_excerpt(*each) for each in files.items()])


def _excerpt(name: str, content: str) -> Excerpt:
    cut = content.find("\n", len(content) - _SHOWN_CHARACTERS) + 1 if len(content) > _SHOWN_CHARACTERS else 0
    lines = filter(None, content[cut:].split("\n"))
    shown = [_record(line) if name.endswith(".jsonl") else (line, "") for line in lines]
    return Excerpt(name, content.count("\n", 0, cut), shown)


def _record(line: str) -> tuple[str, str]:
    record = json.loads(line)
    words = [str(record[key]) for key in _HEADLINE if record.get(key) is not None]
    if obj := record.get("object"):
        words += [obj.get("kind", ""), f"{objects.name(obj)}:", record["summary"]]
    return " ".join(words), json.dumps(obj, indent=1, ensure_ascii=False) if obj else record.get("body", "")
