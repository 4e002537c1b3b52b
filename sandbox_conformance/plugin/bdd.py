"""Our scenarios and vocabulary in the terms of pytest-bdd, which plays them.

It gets each scenario as `lint` read it, and not the file. Its own reader keys scenarios by title, takes one
encoding, and differs from Gherkin's on Backgrounds, so it could play steps that were never checked.
"""

import inspect
from collections import OrderedDict
from collections.abc import Callable, Collection, Mapping, Sequence
from types import ModuleType
from typing import Any

import allure
import pytest
import pytest_bdd
from pytest_bdd import gherkin_parser, parser, reporting
from pytest_bdd.feature import features
from pytest_bdd.parsers import StepParser

from ..engine.scenario import Scenario, Step, StepKind
from ..engine.trial import Trial
from ..engine.vocabulary import BoundStep, Definition
from ..reports import text
from ..reports.model import Entry, Report
from .allure_results import STEP


def test_function(scenario: Scenario) -> Callable[..., None]:
    template = _template(scenario)
    # A name that no file has, so that the user's own use of pytest-bdd never meets this entry of its cache.
    name = f"{scenario.path}#{scenario.id}"
    features[name] = template.feature
    try:
        return pytest_bdd.scenario(name, scenario.title, features_base_dir="")(lambda: None)
    finally:
        del features[name]


def _template(scenario: Scenario) -> parser.ScenarioTemplate:
    """The scenario as pytest-bdd's template, without tags, which would become markers such as `id:x`."""
    feature = parser.Feature(
        scenarios=OrderedDict(),
        filename=str(scenario.path),
        rel_filename=f"{scenario.path.parent.name}/{scenario.path.name}",
        language=scenario.language,
        keyword="Feature",
        name=scenario.topic,
        tags=set(),
        background=None,
        line_number=1,
        description=scenario.prose,
    )
    rule = parser.Rule("Rule", scenario.promise, "", set()) if scenario.promise != scenario.title else None
    template = parser.ScenarioTemplate(
        feature, "Scenario", scenario.title, scenario.line, False, "", rule=rule
    )
    for step in scenario.steps:
        template.add_step(parser.Step(step.text, step.kind, 0, step.line, step.keyword, _datatable(step)))
    feature.scenarios[scenario.title] = template
    return template


def _datatable(step: Step) -> gherkin_parser.DataTable | None:
    place = gherkin_parser.Location(column=1, line=step.line)
    rows = [gherkin_parser.Row("", place, [gherkin_parser.Cell(place, c) for c in row]) for row in step.table]
    return gherkin_parser.DataTable(place, rows) if rows else None


class _Phrase(StepParser):
    """A pytest-bdd parser that matches just the step texts bound to one definition, reworded or not."""

    def __init__(self, definition: Definition, texts: Collection[str]) -> None:
        super().__init__(definition.phrase)
        self._texts = texts

    def is_matching(self, name: str) -> bool:
        return name in self._texts

    def parse_arguments(self, name: str) -> dict[str, Any]:
        return {}


def define_steps(item: pytest.Item, trial: Trial, bound: Mapping[Step, BoundStep]) -> None:
    """Registers the steps with pytest-bdd for this item alone, hidden from other APIs and other features."""
    holder, manager = ModuleType("steps"), item.session._fixturemanager
    uses: dict[tuple[Definition, StepKind], list[Step]] = {}
    for step, each in bound.items():
        uses.setdefault((each.definition, step.kind), []).append(step)
    for number, ((definition, kind), steps) in enumerate(uses.items()):
        fixtures = bound[steps[0]].fixtures
        if hasattr(definition.function, "__wrapped__"):  # its decorator may give the others
            fixtures = [name for name in fixtures if name == "request" or manager.getfixturedefs(name, item)]
        function = _step_function(trial, bound, fixtures)

        class Namespace:  # pytest-bdd puts a step's fixture among its caller's locals
            pytest_bdd.step(_Phrase(definition, {step.text for step in steps}), kind)(function)

        vars(holder).update({f"step_{number}_{name}": value for name, value in vars(Namespace).items()})
    manager.parsefactories(holder=holder, node=item)


def _step_function(trial: Trial, bound: Mapping[Step, BoundStep], asks_for: list[str]) -> Callable[..., None]:
    """Returns a pytest-bdd step function that takes these fixtures and performs the trial's next step.

    By then the trial has checked that pytest-bdd is at that step.
    """

    def perform(**fixtures: object) -> None:
        with allure.step(STEP):
            trial.perform(bound[trial.next_step], fixtures)

    asked = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in asks_for]
    vars(perform)["__signature__"] = inspect.Signature(asked)
    return perform


def rewrite_cucumber_json(config: pytest.Config, scenarios: Sequence[Scenario], report: Report) -> None:
    """Rewrites pytest-bdd's --cucumberjson file from the report.

    pytest-bdd's own account stays in the workers, and lacks the history and the unrun scenarios.
    """
    if not (writer := getattr(config, "_bddcucumberjson", None)):
        return
    by_id = {scenario.id: scenario for scenario in scenarios}
    for scenario in scenarios:
        writer.features.pop(str(scenario.path), None)
    for entry in report["scenarios"]:
        is_good = entry["outcome"] == "passed"
        outcome: Any = "failed" if text.needs_attention(entry) else "passed" if is_good else "skipped"
        told = pytest.TestReport(entry["id"], ("", None, ""), {}, outcome, text.explain(entry), "call")
        account = _account(by_id[entry["id"]], entry, told.passed)
        reporting.test_report_context_registry[told] = reporting.ReportContext(account, entry["id"])
        writer.pytest_runtest_logreport(told)
    writer.pytest_sessionfinish()


def _account(scenario: Scenario, entry: Entry, passed: bool) -> reporting.ScenarioReportDict:
    played = _template(scenario).render({})
    played.tags = {f"id:{scenario.id}", f"api:{scenario.api}", *(f"feature:{f}" for f in scenario.features)}
    account = reporting.ScenarioReport(played)
    for step, record in zip(played.steps, entry["steps"], strict=True):
        told = reporting.StepReport(step)
        told.started, told.stopped, told.failed = 0, record.get("seconds", 0), record["status"] != "passed"
        account.add_step_report(told)
    # The format has no status for a scenario, so one that fails by an invariant fails at its last step.
    if not passed and not any(each.failed for each in account.step_reports):
        account.current_step_report.failed = True
    return account.serialize()
