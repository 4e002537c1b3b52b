"""The fixtures `world` and `kube_cluster`, for tests in Python."""

import contextlib
import dataclasses
import functools
import tempfile
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, cast

import allure
import pytest

from ..apis import ADAPTERS
from ..cluster import ClusterInfo, open_site
from ..engine.asserting import keep_asserts
from ..engine.loop import Loop
from ..engine.performing import refuse_dropped
from ..engine.python_trial import PythonTrial
from ..engine.results import Finished
from ..engine.rig import ControllerFailure
from ..engine.setup import Setup
from ..engine.stops import CutShort, Unmet
from ..engine.thens import noting_thens
from ..engine.world import World
from ..errors import SuiteError, UsageError
from ..kube.listener import listen
from ..limits import Limits
from ..reports import text
from ..reports.model import Entry
from ..runs.plan import RunPlan
from ..runs.reference import reference_command
from ..runs.session import prepare
from .collecting import read_options
from .playing import ScenarioItem

if TYPE_CHECKING:
    from kubernetes.client import ApiClient

keep_asserts()  # a test's checks may be in modules that pytest does not rewrite

_STAGE = pytest.StashKey["Stage"]()
_TRIAL = pytest.StashKey[PythonTrial]()


@dataclass(frozen=True)
class KubeCluster:
    client: "ApiClient"
    namespace: str
    kubeconfig: Path


@pytest.fixture
def world(request: pytest.FixtureRequest) -> Iterator[World]:
    """A scenario's world: the controller is running, and the invariants are judged when the test ends."""
    if isinstance(request.node, ScenarioItem):
        yield request.node.trial.start()
        return
    with contextlib.ExitStack() as stack:
        with _without_traceback():
            trial = stack.enter_context(
                contextlib.closing(request.config.stash[_STAGE].trial(request.node.name))
            )
            started = trial.start()
        request.node.stash[_TRIAL] = trial
        yield started
        del request.node.stash[_TRIAL]


@pytest.fixture
def kube_cluster(request: pytest.FixtureRequest) -> Iterator[KubeCluster]:
    """A fresh cluster of the kind that --cluster names, with the CRDs and no controller."""
    from kubernetes.config import new_client_from_config  # it takes a second

    stage = request.config.stash[_STAGE]
    with contextlib.ExitStack() as stack:
        with _without_traceback():
            crds, info = stage.plan.crds, stack.enter_context(stage.cluster())
            loop = stack.enter_context(contextlib.closing(Loop(Limits().deadline)))
            is_shared = info.kind == "existing"
            site = loop.enter(
                stack, open_site(info, crds, guests=None if is_shared else bool, tidy=is_shared)
            )
        kubeconfig = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "kubeconfig"
        loop.enter(stack, listen(site.transport)).write_kubeconfig(kubeconfig, site.namespaces[0])
        client = stack.enter_context(new_client_from_config(str(kubeconfig)))
        yield KubeCluster(client, site.namespaces[0], kubeconfig)


class Stage:
    """The plan and cluster that the fixtures of one process share, made on first use.

    They are separate from those of the scenarios.
    """

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._stack = contextlib.ExitStack()
        config.add_cleanup(self._stack.close)
        config.stash[_STAGE] = self

    @functools.cached_property
    def plan(self) -> RunPlan:
        options = read_options(self._config)
        return RunPlan(dataclasses.replace(options, only=[], feature=[], attach=False), [])

    def trial(self, name: str) -> PythonTrial:
        if isinstance(self._setup, SuiteError):
            raise self._setup
        return PythonTrial(name, [ADAPTERS[api] for api in self.plan.apis], self._setup)

    def cluster(self) -> contextlib.AbstractContextManager[ClusterInfo]:
        # The CRDs that were added to somebody's cluster must outlast every test that uses them.
        is_shared = self.plan.cluster.kind == "existing"
        return contextlib.nullcontext(self._shared_cluster) if is_shared else self._provision()

    @functools.cached_property
    def _shared_cluster(self) -> ClusterInfo:
        return self._stack.enter_context(self._provision())

    def _provision(self) -> contextlib.AbstractContextManager[ClusterInfo]:
        return self.plan.cluster.provision(self.plan.crds)

    @functools.cached_property
    def _setup(self) -> Setup | SuiteError:
        """The setup for `world`, or the error that prevented it, so that a failed canary is not run again."""
        plan = self.plan
        try:
            setup = prepare(plan, self._stack)
        except SuiteError as error:
            return error
        if not plan.implementation.is_reference:
            return setup
        return dataclasses.replace(setup, command=reference_command(plan.apis, plan.rounds.mutant))

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        """Judges the trial of a test that uses `world`.

        In the fixture's teardown, pytest would call a failure an error.
        """
        __tracebackhide__ = True
        stopped = None
        try:
            with noting_thens() as made:
                yield
            if (trial := item.stash.get(_TRIAL, None)) and trial.world:
                refuse_dropped(made, trial.world.expect.taken)
        except (Exception, pytest.fail.Exception, pytest.skip.Exception) as error:
            if _TRIAL not in item.stash or isinstance(error, pytest.exit.Exception):
                raise
            stopped = error
        if trial := item.stash.get(_TRIAL, None):
            _judge(trial, stopped)


def _judge(trial: PythonTrial, stopped: BaseException | None) -> None:
    __tracebackhide__ = True
    is_engines = isinstance(stopped, Unmet | CutShort | ControllerFailure)
    finished = trial.judge(stopped if is_engines or not stopped else CutShort("the test stopped early"))
    outcome = finished.result["outcome"]
    for name, content in finished.evidence.items():
        allure.attach(content, name, allure.attachment_type.TEXT)
    is_too_late_to_skip = outcome == "failed" and isinstance(stopped, pytest.skip.Exception)
    if stopped and not is_engines and not is_too_late_to_skip:
        if outcome == "failed":  # a broken invariant is most often the cause of a failed assert
            stopped.add_note(_explain(finished))
        raise stopped
    if outcome != "passed":
        kind = AssertionError if outcome == "failed" else SuiteError
        raise kind(_explain(finished)).with_traceback(_users_frames(stopped)) from None


def _explain(finished: Finished) -> str:
    return text.explain(cast(Entry, {**finished.result, "deciding": True, "rerun": ""}))


def _users_frames(stopped: BaseException | None) -> TracebackType | None:
    """The exception's traceback, cut off below the line of the test that called `world`."""
    first = entry = stopped.__traceback__ if stopped else None
    while entry and entry.tb_next:
        if entry.tb_next.tb_frame.f_globals["__name__"].startswith("sandbox_conformance.engine"):
            entry.tb_next = None
        entry = entry.tb_next
    return first


@contextlib.contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except (UsageError, SuiteError, ControllerFailure) as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
