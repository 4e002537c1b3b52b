"""The core forms, and the retired phrases that stand for them."""

import json
from pathlib import Path

import pytest

from sandbox_conformance.apis import DEFAULT_APIS
from sandbox_conformance.engine.catalog import load_specification
from sandbox_conformance.engine.scenario import Step
from sandbox_conformance.engine.vocabulary import Vocabulary, reworded
from sandbox_conformance.errors import UsageError

RELEASED = json.loads((Path(__file__).parents[1] / "reports/release-0.1.0/steps.json").read_text())


@pytest.mark.parametrize("api", DEFAULT_APIS)
def test_the_specification_keeps_to_70_core_forms(api):
    vocabulary = Vocabulary(api)
    bound = {
        step: vocabulary.bind(step) for each in load_specification([api]).scenarios for step in each.steps
    }
    assert [step.text for step, each in bound.items() if each.is_reworded] == []
    assert len({each.definition for each in bound.values()}) <= 70


@pytest.mark.parametrize("api", ["opensandbox", "agent-sandbox"])
def test_every_step_of_the_released_scenarios_still_binds(api):
    vocabulary = Vocabulary(api)
    steps = [
        step
        for name, each in RELEASED.items()
        if name.startswith("as-") == (api != "opensandbox")
        for step in each
    ]
    bound = [
        vocabulary.bind(Step("Given", "given", text, table=tuple(map(tuple, rows)))) for text, *rows in steps
    ]
    assert any(each.is_reworded for each in bound)


@pytest.mark.parametrize(
    ("table", "rows"),
    [
        ({"labels": "a=null, b.c/d=1, e-"}, ['"null"', "1", "(absent)"]),
        ({"env": "A=x y, B=, C-"}, ['"x y"', "{name: B, value: (absent)}", "(absent)"]),
        ({"service account token": "true"}, ["(not false)"]),
    ],
)
def test_a_retired_row_keeps_its_meaning(table, rows):
    assert list(reworded("agent-sandbox", 'the pod of claim "a" has', table)[1].values()) == rows


def test_a_users_step_stays_theirs_though_the_core_has_grown_a_form_like_it(lint, write):
    own = write(
        "steps.py",
        """
        from sandbox_conformance.authoring import Steps

        @Steps().then("{object} has the fields", keys=["colour"])
        def mine(world, ref, table):
            assert table
        """,
    )
    scenario = lint(
        "Then the pool has the fields\n| colour | red |\nAnd the pool reports on its latest generation"
    )
    vocabulary = Vocabulary("opensandbox", [own])
    [bundled] = [
        each
        for each in load_specification(["opensandbox"]).scenarios
        if each.id == "status-observed-generation"
    ]
    steps = [*scenario.steps[:2], bundled.steps[-1]]
    assert [vocabulary.bind(step).definition.is_bundled for step in steps] == [False, True, True]


@pytest.mark.parametrize(
    ("text", "nearest"),
    [
        ('When the pod of sandbox "a" turns unredy', "{pods} turn(s) unready"),
        ("When every write is refused wiht 500", "{writes} is/are refused with {refusal}"),
        ("Then the pool has 2 idel pods", "{owner} has {amount} idle pods"),
        ("Then the pool has the feilds", "{objects} has/have the fields"),
    ],
)
def test_the_hint_on_a_mistyped_step_spells_its_choice_out(lint, text, nearest):
    with pytest.raises(UsageError) as refusal:
        lint(text)
    assert str(refusal.value).endswith(f"the nearest is {nearest!r}")
