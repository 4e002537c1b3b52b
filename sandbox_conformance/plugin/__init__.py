"""The pytest plugin. It has no entry point: it acts only where `-p` or `pytest_plugins` names it.

PYTEST_DONT_REWRITE, or importing `bundled_scenarios` before naming the plugin would give a warning.
"""

import argparse
import sys
from typing import Any

import pytest

from ..apis import DEFAULT_APIS
from ..errors import SuiteError, UsageError
from ..runs.options import OWN_COMMAND, OWN_PATH, add_flags
from ..runs.plan import RunPlan
from .collecting import Collector, bundled_scenarios, load_plan
from .fixtures import KubeCluster, Stage, kube_cluster, world
from .leader import Leader, refuse
from .markers import TagSelection, register_markers
from .playing import Player
from .unused_options import UnusedOptions

__all__ = ["KubeCluster", "bundled_scenarios", "kube_cluster", "world"]

_PLAN = pytest.StashKey[RunPlan]()


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    group = parser.getgroup("sandbox-conformance")

    def add(flag: str, **settings: Any) -> None:
        if flag == "--feature":  # pytest-bdd owns it, and reads it only with --generate-missing
            return
        try:
            group.addoption(flag, **settings)
        except argparse.ArgumentError:  # the user's conftest.py has, say, a --kubeconfig of its own
            group.addoption(f"--conformance-{flag[2:]}", **settings)

    add_flags(add)
    group.addoption(OWN_COMMAND, action="store_true", help=argparse.SUPPRESS)
    group.addoption(OWN_PATH, action="append", default=[], help=argparse.SUPPRESS)
    if any(name.endswith("conftest.py") for name, _ in pluginmanager.list_name_plugin()):
        _require_pytest_bdd(pluginmanager)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Loads pytest-bdd now, since under `-p` pytest loads the installed plugins only after ours."""
    _require_pytest_bdd(early_config.pluginmanager)


def _require_pytest_bdd(plugins: pytest.PytestPluginManager) -> None:
    """Loads pytest-bdd if it is missing, even under `-p no:pytest-bdd`, which an earlier release needed."""
    if not plugins.is_registered(sys.modules.get("pytest_bdd.plugin", "not imported")):
        plugins.import_plugin("pytest_bdd.plugin")


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    """Plans the run early under our own command, which knows its files, to refuse bad input at once."""
    if config.getoption(OWN_COMMAND) and not hasattr(config, "workerinput"):
        try:
            config.stash[_PLAN] = load_plan(config)
        except (UsageError, SuiteError) as error:
            return refuse(config, error)
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    for api in DEFAULT_APIS:
        register_markers(config, api)

    player = Player(config)
    # A worker that starts after the plan was made need not read the files again.
    collector = Collector(
        config, player, player.brief.plan if player.brief else config.stash.get(_PLAN, None)
    )
    unused = UnusedOptions(config)
    leaders = [] if hasattr(config, "workerinput") else [Leader(config, collector, player, unused)]
    for part in (player, collector, Stage(config), TagSelection(), unused, *leaders):
        config.pluginmanager.register(part)
