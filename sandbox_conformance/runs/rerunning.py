"""The command that a report gives for running a scenario again."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from ..engine.catalog import is_specified
from ..engine.sharing import apis_without_clashes
from ..engine.tags import MARKER
from .jobs import Job


class Rerun:
    def __init__(self, flags: Sequence[str], paths: Sequence[Path], under_pytest: bool) -> None:
        self._flags = flags
        self._paths = [os.path.relpath(path) for path in paths]
        self._under_pytest = under_pytest

    def flags(self, api: str, mutant: str | None) -> list[str]:
        further = [] if api in apis_without_clashes() else [f"--api={api}"]
        return [*self._flags, *further, *([f"--mutant={mutant}"] if mutant else [])]

    def command(self, job: Job) -> str:
        scenario = job.scenario
        flags = [*self.flags(scenario.api, job.mutant), f"--only={scenario.id}"]
        if is_specified(scenario):
            return shlex.join(["sandbox-conformance", "run", *flags])
        if self._under_pytest:  # its steps may need the fixtures of a conftest.py
            plugin = ["pytest", "-p", "sandbox_conformance.plugin", "-m", MARKER]
            return shlex.join([*plugin, *self._paths, *flags])
        return shlex.join(["sandbox-conformance", "run", *self._paths, *flags])
