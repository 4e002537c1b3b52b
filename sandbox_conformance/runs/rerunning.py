"""The command that a report gives for running a scenario again."""

import dataclasses
import os
import shlex
from collections.abc import Mapping

from ..apis import DEFAULT_APIS
from ..engine.secrecy import blank_command
from ..engine.sharing import specification_of
from .jobs import Job
from .options import MARKER, Options

_SUBJECT_FLAGS = ("config", "controller", "crds", "cluster", "kubeconfig", "context", "rbac", "request_delay")


class Rerun:
    def __init__(self, options: Options, env: Mapping[str, str], under_pytest: bool) -> None:
        """`env` may hold secrets, which the command must not show."""
        command = options.controller and blank_command(options.controller, env)
        self._flags = dataclasses.replace(options, controller=command).as_arguments(*_SUBJECT_FLAGS)
        self._paths = [os.path.relpath(path) for path in options.paths]
        self._under_pytest = under_pytest

    def flags(self, api: str, mutant: str | None) -> list[str]:
        """Those that say what is judged, and on which cluster."""
        further = Options(api=None if api in DEFAULT_APIS else api, mutant=mutant)
        return [*self._flags, *further.as_arguments()]

    def command(self, job: Job) -> str:
        scenario = job.scenario
        flags = [*self.flags(scenario.api, job.mutant), f"--only={scenario.id}"]
        if any(map(scenario.path.is_relative_to, specification_of([scenario.api]))):
            return shlex.join(["sandbox-conformance", "run", *flags])
        if self._under_pytest:  # its steps may need the fixtures of a conftest.py
            plugin = ["pytest", "-p", "sandbox_conformance.plugin", "-m", MARKER]
            return shlex.join([*plugin, *self._paths, *flags])
        return shlex.join(["sandbox-conformance", "run", *self._paths, *flags])
