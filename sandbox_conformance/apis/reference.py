"""Where an API's reference controller is, and what it says of its mutants."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Reference:
    module: str
    """Started as `python -m MODULE --kubeconfig=FILE --api=NAME`."""
    mutants: str | None = None
    """A module that takes a mutant's name before those flags, or `--list` in place of name and kubeconfig."""
    script: str | None = None
    """A command that starts it too. A report never passes it off as somebody's own controller."""
    election_flags: tuple[str, ...] | None = None
    """Those that turn its leader election on, if it has one."""


@dataclass(frozen=True)
class ListedMutant:
    """One entry of the JSON array that `--list` prints."""

    name: str
    api: str
    bug: str
    caught_by: Sequence[str]
