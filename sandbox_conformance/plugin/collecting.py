"""Turns our feature files into pytest items, and leaves all else to pytest."""

import dataclasses
import functools
import gc
import importlib.abc
import inspect
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import quote

import pytest

from ..apis import ADAPTERS
from ..engine.catalog import skim
from ..engine.exits import import_steps
from ..engine.finding import entries_of, feature_files, has_api_tag, is_feature_name, step_files
from ..engine.sharing import apis_in_view, specification_of
from ..errors import SuiteError, UsageError
from ..runs.config import Config
from ..runs.jobs import Job, job_name
from ..runs.options import OWN_COMMAND, OWN_PATH, Options
from ..runs.plan import RunPlan, read_config, rounds_of
from ..runs.sources import configured_steps
from .briefing import Collection
from .playing import Player, ScenarioItem


def bundled_scenarios(api: str | None = None) -> None:
    """Adds the bundled scenarios, of one API or of those that `run` would judge, to the calling module.

    The scenarios of the config's `featurePaths` come with them.
    """
    if api is not None:
        ADAPTERS.check_name(api, "bundled_scenarios")

    def placeholder() -> None:
        pytest.fail('add pytest_plugins = ["sandbox_conformance.plugin"] to conftest.py', pytrace=False)

    caller = inspect.stack(0)[1].frame.f_globals
    placeholder.__module__ = caller["__name__"]
    vars(placeholder).update(__test__=True, bundled_api=api)
    caller[f"test_bundled_scenarios_{api or 'all'}"] = placeholder


def read_options(config: pytest.Config, paths: Sequence[Path] = ()) -> Options:
    options = Options.read(config.option, list(paths))
    if not config.option.generate_missing:
        options.feature = config.option.features or []
    return options


def load_plan(
    config: pytest.Config, collection: Collection | None = None, settings: Config | None = None
) -> RunPlan:
    """Plans a run of the feature files that pytest has collected, or else of all that our command names."""
    collected = collection.files if collection else None
    if collected is None:
        paths = list(map(Path, config.getoption(OWN_PATH)))
    else:
        named = (Path(argument.partition("::")[0]) for argument in config.args)
        places = {place for file in collected for place in (file, *file.parents)}
        paths = [path for path in named if path.resolve() in places]
    options = read_options(config, paths)
    settings = settings or read_config(options)
    files = feature_files(paths or settings.feature_paths) if collected is None else collected
    for path in sorted({*step_files(paths, collected), *configured_steps(settings, files)}):
        _import(config, path)
    apis, callers = (collection.apis, collection.callers) if collection else ([], [])
    kept = set(collection.jobs.values()) if collection else None
    return RunPlan(options, collected, apis, settings, callers, kept)


def _import(config: pytest.Config, step_file: Path) -> None:
    """Imports a step file through pytest's assert rewriter, so that a failed assert shows its values."""
    rewriter = config.pluginmanager.rewrite_hook
    import_steps(step_file, rewriter if isinstance(rewriter, importlib.abc.Loader) else None)


class FeatureFile(pytest.Module):
    """pytest's node for a feature file. It is a Module, so that fixtures of module scope work."""

    def __init__(self, *, collector: "Collector", **arguments: Any) -> None:
        super().__init__(**arguments)
        self._collector = collector

    def _getobj(self) -> ModuleType:
        module = ModuleType(self.path.stem)
        module.__file__ = str(self.path)
        return module

    def collect(self) -> Iterator[pytest.Item]:
        return self._collector.items_of(self.path.resolve(), self)


class Collector:
    """The plugin that collects scenarios, in every process.

    Unless it is given a plan, it makes one once it knows all the files.
    """

    def __init__(self, config: pytest.Config, player: Player, plan: RunPlan | None) -> None:
        self._config = config
        self._player = player
        self._apis: dict[str, None] = {}
        self._files: dict[Path, None] = {}
        self._folders: dict[Path, None] = {}
        self._callers: dict[Path, None] = {}
        self._has_empty_file = False
        self.is_own_command: bool = config.getoption(OWN_COMMAND)
        self.collection: Collection | None = None
        self.plan = plan
        self.obstacle: UsageError | SuiteError | None = None
        """Why there is no plan."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        """Under our own command, collects the plan's files in place of whatever pytest would find."""
        if not (self.is_own_command and isinstance(collector, pytest.Session)):
            return None
        files: list[pytest.Item | pytest.Collector] = [
            FeatureFile.from_parent(collector, path=file, nodeid=quote(bytes(file)), collector=self)
            for file in self._jobs_by_file
        ]
        return pytest.CollectReport(collector.nodeid, "passed", None, files)

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        if not is_feature_name(file_path):
            return None
        way = [file_path, *file_path.parents]
        named = [depth for depth, place in enumerate(way) if parent.session.isinitpath(place)]
        # pytest also offers the neighbours of a file that was named.
        if not named or not has_api_tag(file_path):
            return None
        self._files[file_path.resolve()] = None
        for folder in way[1 : named[-1] + 1]:
            if folder != self._config.rootpath or folder == file_path.parent:  # a project has many links
                self._folders[folder.resolve()] = None
        return FeatureFile.from_parent(parent, path=file_path, collector=self)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, obj: object) -> list[pytest.Item] | None:
        if not (inspect.isfunction(obj) and "bundled_api" in vars(obj)):
            return None
        apis = [api] if (api := vars(obj)["bundled_api"]) else self._apis_in_view
        files = feature_files(specification_of(apis))
        own = [file for file in feature_files(self._usable_settings.feature_paths) if file not in files]
        self._files.update(dict.fromkeys([*files, *own]))
        if own:
            self._callers[collector.path] = None
        return [
            *(item for file in files for item in self.items_of(file, collector, apis)),
            *(item for file in own for item in self.items_of(file, collector)),
        ]

    @functools.cached_property
    def _settings(self) -> Config:
        return self.plan.config if self.plan else read_config(read_options(self._config))

    @functools.cached_property
    def _usable_settings(self) -> Config:
        try:
            named = self._settings.api  # reading them checks the name in --api, too
            return dataclasses.replace(self._settings, api=read_options(self._config).api or named)
        except UsageError:  # the plan will say what is wrong
            return Config()

    @property
    def _apis_in_view(self) -> list[str]:
        return apis_in_view(self._usable_settings.api)

    @functools.cached_property
    def _jobs_by_file(self) -> dict[Path, list[Job]]:
        by_file: dict[Path, list[Job]] = {}
        for job in self.plan.jobs if self.plan else ():
            by_file.setdefault(job.scenario.path, []).append(job)
        return by_file

    def items_of(
        self, file: Path, parent: pytest.Collector, apis: Sequence[str] = ()
    ) -> Iterator[ScenarioItem]:
        """Yields a feature file's pytest items. A shared file is read for `apis`, or else for all in view."""
        if self.plan:
            jobs = self._jobs_by_file.get(file, [])
            named = [(job.name, job.scenario) for job in jobs if not apis or job.scenario.api in apis]
        else:
            apis = apis or self._apis_in_view
            scenarios = skim(file, apis, self._usable_settings.features)
            self._apis.update(dict.fromkeys(each.api for each in scenarios if each.is_shared))
            rounds = rounds_of(read_options(self._config))
            self._has_empty_file |= not scenarios
            named = [(job_name(each, *how), each) for each in scenarios for how in rounds.of(each)]
        for name, scenario in named:
            yield ScenarioItem.from_parent(parent, name=name, scenario=scenario, player=self._player)

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Spreads the slow scenarios out in a worker's queue.

        They come early, so that none holds up the end, and apart, since they are heavy.
        """
        if self._player.mailbox:
            slow = [item for item in items if isinstance(item, ScenarioItem) and item.scenario.slow]
            rest = [item for item in items if not (isinstance(item, ScenarioItem) and item.scenario.slow)]
            gap = max(2, len(items) * 2 // 3 // max(len(slow), 1))
            for number, item in enumerate(slow):
                rest.insert(number * gap, item)
            items[:] = rest

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        # A scenario that was reached in two ways is played once: in its own file, under its own conftest.py.
        found = [item for item in reversed(session.items) if isinstance(item, ScenarioItem)]
        ours = {item.name: item for item in sorted(found, key=lambda i: isinstance(i.parent, FeatureFile))}
        has_files = bool(self._files) or self.is_own_command
        needs_plan = has_files and bool(ours or self._has_empty_file or not session.items)
        jobs = {item.nodeid: name for name, item in ours.items()}
        self.collection = Collection(
            list(self._files), list(self._folders), list(self._callers), list(self._apis), jobs, needs_plan
        )
        if self._player.mailbox and not self._player.brief:  # with a brief, the main process has collected
            self._player.mailbox.post(self.collection)
        if not needs_plan:
            return
        plan = self.make_plan(self.collection)
        if not plan:
            session.items.clear()
            return
        for path in plan.catalog.step_files:  # a worker that was given the plan has yet to
            _import(self._config, path)
        kept = {ours.get(job.name) for job in plan.jobs}
        dropped = dict.fromkeys(i for i in session.items if isinstance(i, ScenarioItem) and i not in kept)
        session.items[:] = [item for item in session.items if item not in dropped]
        self._config.hook.pytest_deselected(items=list(dropped))
        if self.is_own_command and self._player.mailbox:
            gc.freeze()  # all that is loaded stays, so no collection need look at it again

    def make_plan(self, collection: Collection) -> RunPlan | None:
        if not self.plan and not self.obstacle:
            try:
                for folder in collection.folders:
                    entries_of(folder)
                self.plan = load_plan(self._config, collection, self._settings)
            except (UsageError, SuiteError) as error:
                self.obstacle = error
        return self.plan
