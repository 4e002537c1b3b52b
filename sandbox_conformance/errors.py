"""The two errors that stop a run without judging the controller, and helpers that word messages."""

import difflib
from collections.abc import Iterable


class UsageError(Exception):
    """Bad usage or input: exit code 2. The message names the file and the cause, and is shown alone."""


class SuiteError(Exception):
    """The suite or the cluster broke: outcome `error`, exit code 3. Never the controller's fault."""


def describe(error: OSError) -> str:
    """The error message for a read or a write that the system refused, as on a full disk."""
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror or error}; the command could not finish"


def unknown(what: str, name: str, valid: Iterable[str]) -> str:
    """The error message for a name that does not exist. It suggests the nearest valid name."""
    nearest = difflib.get_close_matches(name, list(valid), n=1, cutoff=0)
    return f"unknown {what} {name!r}" + (f"; the nearest is {nearest[0]!r}" if nearest else "")
