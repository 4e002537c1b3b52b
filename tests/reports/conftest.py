import copy
import json
import os
import shutil
from pathlib import Path

import pytest

from sandbox_conformance.cli import main
from sandbox_conformance.runs import verdict

# Written by release 0.1.0. Never regenerate it: every later release must open it.
STORED = Path(__file__).with_name("format-1.json")


@pytest.fixture
def stored_path():
    return STORED


@pytest.fixture
def stored():
    return json.loads(STORED.read_text())


@pytest.fixture
def make_entry(stored):
    passed, failed = (
        next(entry for entry in stored["scenarios"] if entry["id"] == name)
        for name in ("label-before-grant", "label-rollback-one-of-three")
    )

    def make(outcome, name="one", *, known=None, where=None, **changes):
        entry = copy.deepcopy({**passed, "id": name, "outcome": outcome, **changes})
        if outcome != "passed":
            entry["message"] = f"why it is {outcome}"
        if outcome == "failed":
            entry["failure"] = copy.deepcopy(failed["failure"])
            entry["failure"]["where"] = where or failed["failure"]["where"]
        if known:
            entry["knownFailure"] = {"reason": "tracked upstream", "where": "a step", "status": known}
        return entry

    return make


@pytest.fixture
def make_report(stored):
    def make(*entries, complete=True, **changes):
        result = verdict.run_result(entries, complete, filtered=False)
        own = {"result": result, "complete": complete, "message": "" if complete else "interrupted"}
        return copy.deepcopy({**stored, **own, "features": [], "scenarios": list(entries), **changes})

    return make


@pytest.fixture
def hostile_text():
    return (
        "</title></pre></script><script>document.title='owned'</script><img src=x onerror=alert(1)>\"'>]]> "
        "[x](javascript:alert(1)) ![y](http://127.0.0.1:9/y) `` | @someone "
        "\x1b[31m\x00\u202e\ud800\n\n# z\n<b>"
    )


@pytest.fixture
def hostile(stored, hostile_text):
    """The stored report with every free text replaced. Its scenarios end in each possible way."""
    fixed = {"outcome", "status", "result", "support", "kind"}

    def spoil(value, key=""):
        if isinstance(value, dict):
            return {name: spoil(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [spoil(each) for each in value]
        return hostile_text + value if isinstance(value, str) and key not in fixed else value

    stored |= {"complete": False, "missingPermissions": [""]}
    stored["scenarios"].append({**stored["scenarios"][0], "id": "unjudged", "outcome": "inconclusive"})
    for entry in stored["scenarios"]:
        entry["knownFailure"] = {"reason": "", "where": "", "status": "differs"}
    report = spoil(stored)
    report["implementation"] |= {"url": "javascript:alert(1)", "version": hostile_text}
    return report


@pytest.fixture
def command(capsys):
    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def find_program():
    def find(*names):
        for path in filter(None, map(shutil.which, names)):
            return path
        stop = pytest.fail if os.environ.get("SANDBOX_CONFORMANCE_REQUIRE_REAL") == "1" else pytest.skip
        return stop(f"{names[0]} is not on PATH")

    return find
