"""Keeps pytest from being green when it was asked to judge a controller, and nothing did."""

import os
import shlex
from pathlib import Path
from typing import Any

import pytest

from ..engine.finding import has_api_tag, is_feature_name
from ..runs.options import FLAGS, Options
from . import fixtures
from .collecting import read_options

_CLUSTER = ("config", "api", "crds", "cluster", "kubeconfig", "context")
_TAKEN_BY = {
    "kube_cluster": _CLUSTER,
    "world": (*_CLUSTER, "controller", "mutant", "claim", "rbac", "request_delay"),
}
_HOW_ONLY = ("jobs", "out", "hold_on_failure")
"""The options that only say how to run, and ask for no judgement."""
_FILTERS = ("keyword", "markexpr", "deselect", "lf", "ignore", "ignore_glob")
_WORKER_OUTPUT = "sandbox_conformance_fixtures"


class UnusedOptions:
    """The plugin that finds which of our options no test has used. It is registered in every process."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._fixtures: list[str] = []
        getattr(config, "workeroutput", {})[_WORKER_OUTPUT] = self._fixtures

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[object]) -> None:
        is_ours = getattr(fixturedef.func, "__module__", "") == fixtures.__name__
        if is_ours and fixturedef.argname not in self._fixtures:
            self._fixtures.append(fixturedef.argname)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._fixtures += getattr(node, "workeroutput", {}).get(_WORKER_OUTPUT, [])

    def flags(self) -> list[str]:
        """The flags that were given and served no test, in a run without scenarios."""
        options = read_options(self._config)
        taken = {name for fixture in self._fixtures for name in _TAKEN_BY.get(fixture, ())}
        given = (name for name in FLAGS if getattr(options, name) != getattr(Options(), name))
        flags = [f"--{name.replace('_', '-')}" for name in given if name not in {*taken, *_HOW_ONLY}]
        return list(filter(self._is_typed, flags)) if self._is_narrowed() else flags

    def leaves_out_on_purpose(self, has_collected_some: bool) -> bool:
        """Whether the project has scenarios, and this run filters them out or names only other test files."""
        names_files = self._has_paths() and not any(Path(each).is_dir() for each in self._config.args)
        is_choice = names_files or self._has_filter()
        return is_choice and (has_collected_some or _holds_scenarios(self._config.rootpath))

    def _is_narrowed(self) -> bool:
        """Whether the run has paths or filters. A project's standing `addopts` are then not meant for it."""
        return self._has_paths() or self._has_filter()

    def _has_paths(self) -> bool:
        return self._config.args_source == pytest.Config.ArgsSource.ARGS

    def _has_filter(self) -> bool:
        return any(map(vars(self._config.option).get, _FILTERS))

    def _is_typed(self, flag: str) -> bool:
        typed = [*self._config.invocation_params.args, *shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))]
        return any(str(word).partition("=")[0] in (flag, f"--conformance-{flag[2:]}") for word in typed)


def _holds_scenarios(project: Path) -> bool:
    for parent, folders, names in os.walk(project):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "site-packages"]
        files = (Path(parent, name) for name in names)
        if any(is_feature_name(file) and os.access(file, os.R_OK) and has_api_tag(file) for file in files):
            return True
    return False
