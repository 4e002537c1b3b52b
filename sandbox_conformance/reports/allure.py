"""Allure results, written directly: Allure's two pytest plugins clash, and a user may have either."""

import json
import uuid
from typing import Any

from . import text
from .escaping import one_line
from .folder import OutputFolder
from .model import Entry, Report

_STATUS = {
    "passed": "passed",
    "failed": "failed",
    "error": "broken",
    "inconclusive": "unknown",
    "skipped": "skipped",
}


def write(folder: OutputFolder, report: Report) -> None:
    for entry in report["scenarios"]:
        key = str(uuid.uuid4())
        attachments = []
        for number, name in enumerate(entry.get("evidence", [])):
            source = f"{key}-{number}-attachment.txt"
            folder.write(f"allure-results/{source}", folder.read(name))
            attachments.append({"name": name.rpartition("/")[2], "source": source, "type": "text/plain"})
        result = {"uuid": key, **_result(entry), "attachments": attachments}
        folder.write(f"allure-results/{key}-result.json", json.dumps(result))
    if caveats := text.caveats(report):
        key = str(uuid.uuid4())
        result = {
            "uuid": key,
            "historyId": "run",
            "name": "The run as a whole",
            "status": "unknown" if report["complete"] else "broken",
            "statusDetails": {"message": "\n".join(caveats)},
            "stage": "finished",
        }
        folder.write(f"allure-results/{key}-result.json", json.dumps(result))
    facts = (f"{name}={one_line(value)}\n" for name, value in text.facts(report).items())
    folder.write("allure-results/environment.properties", "".join(facts).replace("\\", "\\\\"))


def _result(entry: Entry) -> dict[str, Any]:
    origin = entry.get("startedAt", 0.0)

    def period(at: float, seconds: float) -> dict[str, int]:
        return (
            {"start": int((origin + at) * 1000), "stop": int((origin + at + seconds) * 1000)}
            if origin
            else {}
        )

    # Where the scenario was not judged, a step that went through has shown nothing.
    statuses = {**_STATUS, "passed": "passed" if entry["outcome"] in ("passed", "failed") else "unknown"}
    steps: list[dict[str, Any]] = [
        {
            "name": f"{step['keyword']} {step['text']}",
            "status": statuses[step["status"]],
            "stage": "finished",
            "parameters": [{"name": row[0], "value": " ".join(row[1:])} for row in step.get("table", [])],
            **(period(step["at"], step.get("seconds", 0)) if "at" in step else {}),
        }
        for step in entry["steps"]
    ]
    if (failure := entry.get("failure")) and failure["kind"] == "invariant":
        steps.append({"name": failure["expected"].capitalize(), "status": "failed", "stage": "finished"})
    labels = [
        ("epic", entry["api"]),
        ("parentSuite", entry["api"]),
        ("suite", entry["features"][0]),
        ("story", entry["promise"]),
        *(("feature", feature) for feature in entry["features"]),
    ]
    return {
        "historyId": entry["id"],
        "testCaseId": entry["id"],
        "fullName": entry["id"],
        "name": entry["title"],
        "status": _STATUS[entry["outcome"]],
        "statusDetails": {}
        if entry["outcome"] == "passed"
        else {"message": entry["message"], "trace": text.explain(entry), "flaky": entry.get("flaky", False)},
        "stage": "finished",
        "steps": steps,
        "labels": [{"name": name, "value": value} for name, value in labels],
        **period(0, entry["seconds"]),
    }
