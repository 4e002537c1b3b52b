"""Reads a report.json that may come from anywhere. Each problem becomes a UsageError."""

import collections
import json
from pathlib import Path
from typing import Any, NoReturn, cast

from ..errors import UsageError
from ..inputs import read_text
from ..schemas import load_schema
from .escaping import one_line
from .model import SCHEMA_VERSION, Report

MAX_BYTES = 16 * 2**20
MAX_DEPTH = 50
MAX_VALUES = 500_000

_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"


def read_report(path: Path) -> Report:
    """Reads and validates a report. `path` is the file, or the folder of a run."""
    path = path / "report.json" if path.is_dir() else path
    text = read_text(path, MAX_BYTES)
    try:
        document = _parse(text)
        _check_size(document)
        _check_format(document)
    except ValueError as error:
        raise UsageError(f"{path}: {one_line(str(error))}") from None
    return cast(Report, document)


def read_whole_report(path: Path) -> Report:
    """As `read_report`, but refuses a shard: what the other shards hold would pass unseen."""
    report = read_report(path)
    if shard := report.get("shard"):
        raise UsageError(
            f"{path}: it is only shard {shard['index']} of {shard['count']}; merge the shards first"
        )
    return report


def _parse(text: str) -> Any:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"not valid JSON: it holds {constant}")

    if not text.strip():
        raise ValueError("the file is empty")
    try:
        return json.loads(text, parse_constant=refuse)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        unclosed = error.msg.startswith("Unterminated") or "}" not in text[error.pos :]
        if text.lstrip().startswith("{") and unclosed and error.msg != "Extra data":
            raise ValueError(f"the report is cut off at line {error.lineno}") from None
        raise ValueError(f"not valid JSON at line {error.lineno}; give a run's report.json") from None


def _check_size(document: Any) -> None:
    level, count = [document], 0
    for _ in range(MAX_DEPTH):
        parents = [
            each.values() if isinstance(each, dict) else each
            for each in level
            if isinstance(each, dict | list)
        ]
        count += sum(map(len, parents))
        if count > MAX_VALUES:
            raise ValueError(f"more values than the limit of {MAX_VALUES:,}")
        level = [child for parent in parents for child in parent]
    if level:
        raise ValueError(_TOO_DEEP)


def _check_format(document: Any) -> None:
    import jsonschema  # slow to import, and a run never needs it

    version = document.get("schemaVersion") if isinstance(document, dict) else None
    if type(version) is int and version > SCHEMA_VERSION:
        raise ValueError(
            f"format {version} is newer than this release reads (format {SCHEMA_VERSION}); upgrade the suite"
        )
    if version is None:
        raise ValueError("not a report of sandbox-conformance: it has no schemaVersion")
    # Only the first error: finding them all in a large foreign file is slow.
    for error in jsonschema.Draft202012Validator(load_schema("report")).iter_errors(document):
        cause = f"must be of type {error.validator_value}" if error.validator == "type" else error.message
        place = error.json_path.removeprefix("$").removeprefix(".")
        raise ValueError(f"not a valid report: {place + ': ' if place else ''}{cause}")
    keys = collections.Counter((entry["api"], entry["id"]) for entry in document["scenarios"])
    for (_, name), count in keys.items():
        if count > 1:
            raise ValueError(f"not a valid report: the scenario {name} appears {count} times")
