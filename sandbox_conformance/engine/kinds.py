"""Checks the manifests and field paths of scenarios against the kinds that a run serves."""

from collections.abc import Sequence
from pathlib import Path

from ..kube.transport import Obj
from .scenario import Scenario


def check_against_kinds(
    scenarios: Sequence[Scenario], step_files: Sequence[Path], own_crds: Sequence[Obj]
) -> None:
    """Raises UsageError. Without `own_crds`, each API's are the suite's."""
