"""The pytest plugin. It has no entry point: it acts only where `-p` or `pytest_plugins` names it."""

import contextlib
import pickle
import sys
from pathlib import Path

import pytest

from ..errors import SuiteError, UsageError
from ..runs.options import Options, add_flags


def pytest_addoption(parser: pytest.Parser) -> None:
    add_flags(parser.getgroup("sandbox-conformance").addoption)


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    """Plans the run before pytest starts it, since the plan decides how many workers there are."""
    if hasattr(config, "workerinput"):
        _join_as_worker(config)
        return None
    paths = [Path(argument.partition("::")[0]) for argument in config.args]
    paths = [path for path in paths if path.suffix == ".feature" or any(path.glob("**/*.feature"))]
    if config.option.help or config.option.version or not paths:
        return None

    from ..runs import verdict
    from .leader import lead

    stack = contextlib.ExitStack()
    config.add_cleanup(stack.close)
    try:
        return lead(config, Options.read(config.option, paths), stack)
    except (UsageError, SuiteError) as error:
        print(error, file=sys.stderr)
        return verdict.BAD_USAGE if isinstance(error, UsageError) else verdict.NO_JUDGEMENT


def _join_as_worker(config: pytest.Config) -> None:
    if brief := config.workerinput.get("sandbox_conformance"):  # type: ignore[attr-defined]
        from ..runs.endings import follow_leader
        from .items import Collector

        jobs, setup = pickle.loads(brief)
        follow_leader(setup.scratch)
        config.pluginmanager.register(Collector(jobs, setup))
