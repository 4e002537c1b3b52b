"""What release 0.1.0 wrote or read must still serve. Never regenerate the files in release-0.1.0/."""

import json
from pathlib import Path

import pytest

from sandbox_conformance.bundled import FEATURES
from sandbox_conformance.engine.catalog import load_catalog
from sandbox_conformance.engine.results import unrun
from sandbox_conformance.engine.vocabulary import reworded
from sandbox_conformance.errors import UsageError
from sandbox_conformance.reports.comparison import Comparison
from sandbox_conformance.reports.reader import read_report
from sandbox_conformance.reports.revisions import is_revised, revisions, todays_step
from sandbox_conformance.runs.config import Config, KnownFailure, load_config
from sandbox_conformance.runs.known_failures import match_known_failures

RELEASE = Path(__file__).with_name("release-0.1.0")
RELEASED = json.loads((RELEASE / "steps.json").read_text())
"""By scenario, each step's text and then the rows of its table."""

MEND = "mend fixtures/revised-steps.yaml"


@pytest.fixture(scope="module")
def today():
    return {scenario.id: scenario for scenario in load_catalog([FEATURES]).scenarios}


def released_places(name):
    texts = [step[0] for step in RELEASED[name]]
    uses = (texts[: index + 1].count(text) for index, text in enumerate(texts))
    return [text if use == 1 else f"{text} (#{use})" for text, use in zip(texts, uses, strict=True)]


def places(scenario):
    return [scenario.place(index) for index in range(len(scenario.steps))]


def known(scenario, step):
    config = Config(known_failures=[KnownFailure(scenario.id, "tracked", step=step)])
    return match_known_failures(config, [scenario])[scenario.id]


def test_no_released_scenario_is_gone(today):
    assert RELEASED.keys() - today.keys() == set()


def test_every_released_step_can_still_be_named_as_a_known_failure(today):
    lost = []
    for name in RELEASED:
        for place in released_places(name):
            try:
                known(today[name], place)
            except UsageError:
                lost.append(f"{name}: {place}")
    assert lost == [], MEND


def test_a_known_failure_of_a_reworded_scenario_names_the_same_step(today):
    moved = [
        f"{name}: {place}"
        for name in RELEASED
        for index, place in enumerate(released_places(name))
        if not is_revised(name) and known(today[name], place).where != today[name].place(index)
    ]
    assert moved == []


def test_exactly_the_changed_scenarios_are_listed(today):
    changed = {
        name
        for name, steps in RELEASED.items()
        if [reworded(today[name].api, text, dict(rows)) for text, *rows in steps]
        != [(step.text, dict(step.table)) for step in today[name].steps]
    }
    assert changed - set(filter(is_revised, RELEASED)) == set(), MEND
    assert [name for name in revisions() if not any(today[each].is_named_by(name) for each in changed)] == []


def test_only_a_released_step_that_is_gone_is_mapped(today):
    """One that still stood could mean either step."""
    for name, mapping in revisions().items():
        for each in (each for each in RELEASED if today[each].is_named_by(name)):
            assert set(mapping) <= set(released_places(each)) - set(places(today[each])), f"{each}: {MEND}"


def test_no_new_step_takes_the_name_of_a_released_then(today):
    """A second use of a text, put in before the first, would take over its name."""
    for name in RELEASED:
        now, steps = places(today[name]), today[name].steps
        checks = {step.text for step in steps if step.kind == "then"}
        kept = [now.index(place) for place in released_places(name) if place in now]
        moved = [index for index, in_order in zip(kept, sorted(kept), strict=True) if index != in_order]
        assert checks.isdisjoint(steps[index].text for index in moved), name


@pytest.mark.parametrize("example", ["agent-sandbox.yaml", "opensandbox.yaml"])
def test_the_released_examples_keep_their_known_failures(today, example):
    config = load_config(RELEASE / example)
    matched = match_known_failures(config, list(today.values()))
    assert matched.keys() == {entry.scenario for entry in config.known_failures}
    for name, entry in matched.items():
        assert entry.invariant or entry.where in places(today[name])


def test_a_known_failure_follows_its_step(today):
    entry = known(today["scale-down-pooled.noop"], 'sandbox "a"  holds 1 pod')
    assert entry.where == 'sandbox "a" holds 7 pods'


def test_a_step_is_mapped_in_its_own_scenario_alone(today):
    assert todays_step("pool-min", 'sandbox "a" holds 1 pod') == 'sandbox "a" holds 1 pod'
    with pytest.raises(UsageError, match="step"):
        known(today["scale-down-direct"], 'sandbox "a" holds 1 pod')


@pytest.fixture
def released_report():
    """Of the mutant direct-never-scales-down, which fails scale-down-direct and passes the rest."""
    return read_report(RELEASE / "report.json")


@pytest.fixture
def category(today, released_report):
    failure = next(entry["failure"] for entry in released_report["scenarios"] if "failure" in entry)

    def compare(name, fails_at=None, backwards=False):
        entry = unrun(today[name], "failed" if fails_at else "passed", "")
        if fails_at:
            entry["failure"] = {**failure, "where": fails_at}
            entry["steps"][places(today[name]).index(fails_at)]["status"] = "failed"
        reports = [released_report, {**released_report, "scenarios": [entry]}]
        pairs = Comparison(*reports[:: -1 if backwards else 1]).pairs
        return next(pair.category for pair in pairs if pair.entry["id"] == name)

    return compare


@pytest.mark.parametrize(
    ("name", "fails_at", "expected"),
    [
        ("scale-down-direct", 'sandbox "a" becomes ready with 7 pods', "still failing"),
        ("scale-down-direct", 'sandbox "a" is served by that pod', "fails differently"),
        ("scale-down-direct", None, "not comparable"),
        ("choice-filter.image", None, "still passing"),
        ("choice-filter.image", 'pool "third" with 1 ready pod', "regressed"),
        ("choice-filter.image", 'sandbox "b" keeps the fields', "not comparable"),
        ("restart-fallback-in-quiet-pool", "that pod goes away", "not comparable"),
        ("pool-min", "the pool has 3 idle pods", "regressed"),
    ],
)
def test_a_released_report_is_compared_with_one_of_today(category, name, fails_at, expected):
    assert category(name, fails_at) == expected
    assert category(name, fails_at, backwards=True) == expected.replace("regressed", "fixed")


def test_a_mere_rewording_leaves_every_outcome_comparable(released_report, monkeypatch):
    base = next(entry for entry in released_report["scenarios"] if entry["id"] == "pool-min")
    monkeypatch.setitem(revisions(), "pool-min", {base["steps"][-1]["text"]: "three pods idle"})
    steps = [*base["steps"][:-1], {**base["steps"][-1], "text": "three pods idle"}]
    head = {**released_report, "scenarios": [{**base, "steps": steps, "outcome": "failed"}]}
    assert [pair.entry["id"] for pair in Comparison(released_report, head).of("regressed")] == ["pool-min"]


@pytest.mark.parametrize(
    "name", ["as-claim-generation", "tasks-counts", "restart-fallback", "pool-max-counts-terminating"]
)
def test_a_stored_failure_at_a_retired_phrase_is_the_same_failure_today(today, released_report, name):
    failure = next(entry["failure"] for entry in released_report["scenarios"] if "failure" in entry)

    def report(index, is_released):
        entry = unrun(today[name], "failed", "")
        if is_released:
            entry["steps"] = [
                {"keyword": "And", "text": text, "table": rows, "status": "skipped"}
                for text, *rows in RELEASED[name]
            ]
        entry["steps"][index]["status"] = "failed"
        entry["failure"] = {
            **failure,
            "where": (released_places(name) if is_released else places(today[name]))[index],
        }
        return {**released_report, "scenarios": [entry]}

    retired = [n for n, place in enumerate(released_places(name)) if place != today[name].place(n)]
    assert retired
    for index in retired:
        assert Comparison(report(index, True), report(index, False)).pairs[0].category == "still failing"
        assert (
            Comparison(report(index, True), report(index - 1, False)).pairs[0].category == "fails differently"
        )
