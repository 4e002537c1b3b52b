"""Scenarios that are false, or about nothing, played against the reference controller."""

import pytest

SERVED = 'Given a pool with 2 ready pods\nAnd sandbox "a" is ready with 1 pod\n'
STEPS = """
import sys
from pathlib import Path

from sandbox_conformance.authoring import Eventually, Never, Resource

sys.path.insert(0, str(Path(__file__).parent))
import our_checks

MAPS = Resource("", "v1", "configmaps", "ConfigMap")

@steps.then("it is to be written")
def unwritten(world):
    "Some day."

steps.then("a helper counts {int} pods")(lambda world, count: our_checks.count(world.state.all(PODS), count))

@steps.then("{int} pods come")
def come(world, count):
    world.eventually(lambda state: our_checks.count(state.all(PODS), count))

@steps.then("{pods} stays")
def stays(world, pods):
    return Never(pods, lambda state, found: None if all(map(state.current, found)) else "it went")

@steps.when("a map comes and goes")
def come_and_go(world):
    world.create(MAPS, world.key("m"), {})
    world.delete(MAPS, world.key("m"))

@steps.when("a map is made twice")
def twice(world):
    world.create(MAPS, world.key("m"), {})
    world.create(MAPS, world.key("m"), {})

@steps.then("there never is a {word}")
def none_of(world, kind):
    resource = Resource("", "v1", kind.lower() + "s", kind)
    world.never(lambda state: "there is one" if state.all(resource) else None)
"""


def play(project, cases, *options):
    project.write("ours/our_checks.py", "def count(found, wanted):\n    assert len(found) == wanted")
    project.scenarios(STEPS, **{name: text for name, (text, _, _) in cases.items()})
    project.command("run", "ours", "--config=quick.yaml", "--jobs=4", *options)
    for entry in project.report["scenarios"]:
        _, outcome, words = cases[entry["id"]]
        assert (entry["outcome"], words in entry["message"]) == (outcome, True), entry["message"]
    assert len(project.report["scenarios"]) == len(cases)


def test_bundled_steps(project):
    lost = 'When the pod of sandbox "a" vanishes\nAnd the controller has had time to act\n'
    down = 'When the controller stops\nAnd sandbox "b" asks for 1 pod\n'
    play(
        project,
        {
            "moved-on": (SERVED + lost + 'Then every pod of sandbox "a" is never deleted', "failed", "is "),
            "own-step": (SERVED + lost + 'Then the pod of sandbox "a" stays', "failed", "it went"),
            "misnamed": (SERVED + 'Then any pod of sandbox "b" goes away', "inconclusive", "never made"),
            "down": (
                SERVED + down + 'Then sandbox "b" never holds more than 0 pods',
                "inconclusive",
                "not running",
            ),
            "made-twice": (
                SERVED + 'When sandbox "a" asks for 1 pod\nThen all is well',
                "error",
                "already exists",
            ),
        },
    )


def test_kinds_that_the_api_does_not_name(project):
    play(
        project,
        {
            "recorded": (
                "When a map comes and goes\nThen there never is a ConfigMap",
                "failed",
                "there is one",
            ),
            "absent": ("When a map comes and goes\nThen there never is a Secret", "passed", ""),
            "unserved": ("Then there never is a Widget", "error", "cannot be recorded"),
            "own-write": (
                "When a map is made twice\nThen all is well",
                "error",
                "could not create a ConfigMap",
            ),
        },
    )


@pytest.mark.parametrize("optimize", ["", "2"])
def test_users_steps(project, monkeypatch, optimize):
    monkeypatch.setenv("PYTHONOPTIMIZE", optimize)
    asks = 'When new pods take 1 second to start\nAnd direct sandbox "a" asks for 2 pods\n'
    play(
        project,
        {
            "empty": ("Then it is to be written", "error", "cannot fail"),
            "asserts": ("Then all is lost", "failed", ""),
            "helper-fails": ("Then a helper counts 5 pods", "failed", ""),
            "helper-passes": ("Then a helper counts 0 pods", "passed", ""),
            "not-yet": (asks + "Then 2 pods come", "passed", ""),
        },
    )
