"""Where an API's reference controller is, and what it says of its mutants."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Reference:
    module: str
    """The controller's module, started as `python -m MODULE --kubeconfig=FILE --api=NAME`."""
    mutants: str | None = None
    """The module that runs a mutant, whose name comes before those flags.

    It takes `--list` in place of the name and the kubeconfig.
    """
    script: str | None = None
    """A console command that also starts the reference. A report never takes it for a user's controller."""
    election_flags: tuple[str, ...] | None = None
    """The flags that turn on the controller's leader election, if it has one."""


@dataclass(frozen=True)
class ListedMutant:
    """One entry of the JSON array that `--list` prints."""

    name: str
    api: str
    bug: str
    caught_by: Sequence[str]
