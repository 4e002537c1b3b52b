"""Tells allure-pytest what only we know: the steps, and how the closed history judged them."""

import contextlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import allure_commons
import pytest
from allure_commons.logger import AllureFileLogger
from allure_commons.model2 import Attachment, Label, Parameter, StatusDetails, TestResult, TestStepResult
from allure_commons.utils import now, uuid4
from allure_pytest.listener import AllureListener

from ..engine.tags import marker_of
from ..reports import text
from ..reports.escaping import markdown_text, one_line, printable
from ..reports.folder import OutputFolder
from ..reports.model import Entry, Report

Account = Callable[[], tuple[Entry, dict[str, str]]]
"""A function that returns a scenario's report entry and its evidence files."""

STEP = "a step of the scenario"
"""The provisional title of each Allure step, which is opened so that a step's attachments land in it."""

_STATUS = {
    "passed": "passed",
    "failed": "failed",
    "error": "broken",
    "inconclusive": "unknown",
    "skipped": "skipped",
}
_PLUGINS: Any = allure_commons.plugin_manager


class _Staging(AllureFileLogger):
    """Writes Allure's files, and notes a failed write instead of raising it, which would break pytest's hook.

    `AllureResults.finish` makes up for a result that is missing.
    """

    failure: OSError | None = None

    def _report_item(self, item: object) -> None:
        with self._noting_failure():
            super()._report_item(item)  # type: ignore[no-untyped-call]

    @allure_commons.hookimpl
    def report_attached_data(self, body: str | bytes, file_name: str) -> None:
        with self._noting_failure():
            super().report_attached_data(body, file_name)  # type: ignore[no-untyped-call]

    @contextlib.contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = OSError(error.errno, error.strerror, self._report_dir)


class AllureResults:
    """Corrects the scenarios' Allure results, and writes them to `staging` and to any `--alluredir`."""

    def __init__(self, config: pytest.Config, staging: Path) -> None:
        self._config = config
        self._staging = staging
        self._files = _Staging(staging)  # type: ignore[no-untyped-call]
        self._account: Account | None = None
        _PLUGINS.register(self)
        config.add_cleanup(lambda: _PLUGINS.unregister(self))
        config.add_cleanup(lambda: self._stage(False))

    def follow(self, account: Account | None) -> None:
        """Says which scenario the next Allure result belongs to; None for a test of the user's."""
        self._account = account
        self._stage(bool(account))
        if account and not self._config.pluginmanager.has_plugin("allure_listener"):
            # allure-pytest listens only under --alluredir.
            listener = AllureListener(self._config)
            self._config.pluginmanager.register(listener, "allure_listener")
            _PLUGINS.register(listener)
            self._config.add_cleanup(lambda: _PLUGINS.unregister(listener))

    @allure_commons.hookimpl(tryfirst=True)
    def report_result(self, result: TestResult) -> None:
        if self._account:
            describe_result(result, *self._account())

    def finish(self, report: Report, folder: OutputFolder) -> None:
        """Adds the results that no worker could give, and copies all of them to the output folder.

        Runs in the main process, which alone knows of lost workers, unplayed scenarios and joined repeats.
        """
        self._account = None
        self._stage(True)
        self._files.failure = None
        results = (json.loads(path.read_bytes()) for path in self._staging.glob("*-result.json"))
        told = {result["historyId"]: result["status"] for result in results}
        for entry in report["scenarios"]:
            if "runs" in entry or told.get(entry["id"]) != _STATUS[entry["outcome"]]:
                result = TestResult(uuid=uuid4(), start=now(), stop=now())  # Allure goes by the latest
                describe_result(
                    result, entry, {Path(name).name: folder.read(name) for name in entry.get("evidence", [])}
                )
                _PLUGINS.hook.report_result(result=result)
        tell_caveats(report)
        if self._files.failure:
            raise self._files.failure
        self._publish(report, folder)

    def _publish(self, report: Report, folder: OutputFolder) -> None:
        """Copies the staged files to the output folder, whose ledger lets the next run clear just these."""
        users = self._config.option.allure_report_dir
        if users and Path(users).resolve() == (folder.path / "allure-results").resolve():
            return
        for path in self._staging.iterdir():
            if path.suffix != ".tmp" and not _is_of_pytest_bdd(path):
                folder.write(f"allure-results/{path.name}", path.read_bytes())
        publish_facts(report, folder)

    def _stage(self, wanted: bool) -> None:
        if wanted != _PLUGINS.is_registered(self._files):
            (_PLUGINS.register if wanted else _PLUGINS.unregister)(self._files)


def tell_caveats(report: Report) -> None:
    if caveats := text.caveats(report):
        result = TestResult(uuid=uuid4(), historyId="run", name="The run as a whole", start=now(), stop=now())
        result.status = "unknown" if report["complete"] else "broken"
        result.statusDetails = StatusDetails(message=printable("\n".join(caveats)))
        _PLUGINS.hook.report_result(result=result)


def publish_facts(report: Report, folder: OutputFolder) -> None:
    facts = (f"{name}={one_line(value)}\n" for name, value in text.facts(report).items())
    folder.write("allure-results/environment.properties", "".join(facts).replace("\\", "\\\\"))


def _is_of_pytest_bdd(path: Path) -> bool:
    """Whether an Allure file is for pytest-bdd's own fixtures, which would show as a scenario's set-up."""
    fixtures = json.loads(path.read_bytes()).get("befores", []) if path.match("*-container.json") else []
    return any(each["name"].startswith(("pytestbdd_", "_pytest_bdd_")) for each in fixtures)


def describe_result(result: TestResult, entry: Entry, evidence: dict[str, str]) -> None:
    result.name = printable(entry["title"])
    result.description = f"Rule: {markdown_text(entry['promise'])}"
    result.historyId = result.testCaseId = result.fullName = entry["id"]
    result.titlePath = [entry["api"], entry["features"][0], printable(entry["promise"])]
    result.status = _STATUS[entry["outcome"]]
    result.statusDetails = StatusDetails(flaky=entry.get("flaky"))
    if entry["outcome"] != "passed":
        result.statusDetails.message = printable(entry["message"])
        result.statusDetails.trace = text.explain(entry)
    labels = [
        ("epic", entry["api"]),
        ("parentSuite", entry["api"]),
        ("suite", entry["features"][0]),
        ("story", printable(entry["promise"])),
        *(("feature", feature) for feature in entry["features"]),
        *(("tag", printable(tag)) for tag in entry.get("tags", [])),
    ]
    markers = [Label("tag", marker_of(tag)) for tag in entry.get("tags", [])]
    result.labels = [label for label in result.labels if label not in markers]
    result.labels = [label for label in result.labels if label.name not in ("parentSuite", "suite")]
    result.labels += [Label(name, value) for name, value in labels]
    _describe_steps(result, entry)
    for name, content in evidence.items():
        source = f"{uuid4()}-attachment.txt"
        _PLUGINS.hook.report_attached_data(body=content.encode(errors="replace"), file_name=source)
        result.attachments.append(Attachment(name, source, "text/plain"))


def _describe_steps(result: TestResult, entry: Entry) -> None:
    """Rewrites an Allure result's steps from the entry.

    A step that went through may fail on the closed history, and those after a failure were not opened.
    """
    opened = [step for step in result.steps if step.name == STEP]
    # Where the scenario was not judged, a step that went through has shown nothing.
    statuses = {**_STATUS, "passed": "passed" if entry["outcome"] in ("passed", "failed") else "unknown"}
    failure = entry.get("failure")
    result.steps = [step for step in result.steps if step.name != STEP]
    for record in entry["steps"]:
        step = opened.pop(0) if opened else TestStepResult()
        step.name = printable(f"{record['keyword']} {record['text']}")
        step.parameters = [Parameter(row[0], " ".join(row[1:])) for row in record.get("table", [])]
        step.status, step.statusDetails = statuses[record["status"]], None
        result.steps.append(step)
    if failure and failure["kind"] == "invariant":
        result.steps.append(TestStepResult(name=failure["expected"].capitalize(), status="failed"))
    if failure and (failed := [step for step in result.steps if step.status == "failed"]):
        failed[-1].statusDetails = StatusDetails(message=printable(failure["observed"]))
