"""A user's project, with the plugin in its conftest.py. CI runs these tests on the installed wheel."""

import json
import sys
import textwrap

import pytest

PLUGIN = 'pytest_plugins = ["sandbox_conformance.plugin"]\n'
STEPS = """
from sandbox_conformance.authoring import PODS, Steps

steps = Steps()

@steps.then("all is well")
def well(world):
    assert world.namespace

@steps.then("all is lost")
def lost(world):
    assert len(world.state.all(PODS)) == 99
"""


class Project:
    reference = f"{sys.executable} -m sandbox_conformance.bundled.reference_controller"

    def __init__(self, pytester):
        self.pytester = pytester
        self.path = pytester.path
        self.conftest()
        self.write(
            "pytest.ini", "[pytest]\naddopts = --strict-markers\nfilterwarnings = error::pytest.PytestWarning"
        )
        self.write("quick.yaml", "timingScale: 0.3")

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def conftest(self, text=""):
        self.write("conftest.py", PLUGIN + textwrap.dedent(text))

    def scenarios(self, steps="", **by_id):
        """Each is the scenario's steps, with any further tags on a first line."""
        text = "@api:opensandbox\nFeature: Mine\nRule: My promise\n"
        for name, body in by_id.items():
            tags, body = body.split("\n", 1) if body.startswith("@") else ("", body)
            text += f"@id:{name} {tags}\nScenario: The title of {name}\n{body}\n"
        self.write("ours/steps.py", STEPS + textwrap.dedent(steps))
        return self.write("ours/mine.feature", text)

    def pytest(self, *arguments):
        result = self.pytester.runpytest_subprocess(*arguments, timeout=300)
        assert "INTERNALERROR" not in result.stdout.str() + result.stderr.str()
        return result

    def command(self, *arguments):
        return self.pytester.run(sys.executable, "-m", "sandbox_conformance", *arguments, timeout=300)

    def json(self, name):
        return json.loads((self.path / name).read_text())

    @property
    def report(self):
        return self.json("conformance-report/report.json")

    @property
    def outcomes(self):
        return {entry["id"]: entry["outcome"] for entry in self.report["scenarios"]}

    def allure(self, folder="conformance-report/allure-results"):
        """The latest result of each test, which is the one that Allure shows."""
        results = sorted(map(self.json, (self.path / folder).glob("*-result.json")), key=lambda r: r["start"])
        return {result.get("fullName", result["historyId"]): result for result in results}


@pytest.fixture
def project(pytester):
    return Project(pytester)
