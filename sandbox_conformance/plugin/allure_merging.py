"""Joins the Allure results of shards."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import allure_commons
from allure_commons.logger import AllureFileLogger
from allure_commons.model2 import TestResult
from allure_commons.utils import now, uuid4

from ..errors import UsageError
from ..reports.folder import OutputFolder
from ..reports.model import Report
from ..runs.shard_folders import ShardFolder
from .allure_results import describe_result, publish_facts, tell_caveats

_FOLDER = "allure-results"
_PLUGINS: Any = allure_commons.plugin_manager


class JoinedResults:
    def __init__(self, shards: Sequence[ShardFolder], report: Report) -> None:
        """Chooses the files, without each shard's word on its run as a whole. Raises UsageError."""
        self._report = report
        self._untold = {entry["id"]: entry for entry in report["scenarios"]}
        ids = set(self._untold)
        self._files: dict[str, Path] = {}
        for name, path in (file for shard in shards for file in shard.files_in(_FOLDER).items()):
            if name.endswith("-result.json"):
                if (scenario := _scenario_of(path)) not in ids:
                    continue
                self._untold.pop(scenario, None)
            if path.name != "environment.properties":
                self._files[name] = path

    def write(self, folder: OutputFolder) -> None:
        """Call it once the evidence is in the folder."""
        for name, path in self._files.items():
            folder.write(name, path.read_bytes())
        with tempfile.TemporaryDirectory(prefix="sandbox-conformance-") as staging:
            logger = AllureFileLogger(staging)
            _PLUGINS.register(logger)
            try:
                self._tell_the_rest(folder)
            finally:
                _PLUGINS.unregister(logger)
            for path in Path(staging).iterdir():
                folder.write(f"{_FOLDER}/{path.name}", path.read_bytes())
        publish_facts(self._report, folder)

    def _tell_the_rest(self, folder: OutputFolder) -> None:
        """Makes up for a shard that was killed before it wrote its results, or Allure would be all green."""
        for entry in self._untold.values():
            result = TestResult(uuid=uuid4(), start=now(), stop=now())
            paths = (folder.path / name for name in entry.get("evidence", []))
            describe_result(result, entry, {p.name: p.read_bytes().decode(errors="replace") for p in paths})
            _PLUGINS.hook.report_result(result=result)
        tell_caveats(self._report)


def _scenario_of(path: Path) -> str:
    try:
        return str(json.loads(path.read_bytes()).get("fullName", ""))
    except (ValueError, AttributeError, RecursionError):
        raise UsageError(f"{path}: the shard is damaged: this is not an Allure result") from None
