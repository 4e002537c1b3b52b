"""Plans as data: how they are rendered, drawn, swept and shrunk. No controller runs here."""

import itertools

import pytest

from sandbox_conformance.apis import ADAPTERS, DEFAULT_APIS
from sandbox_conformance.bundled import FIXTURES
from sandbox_conformance.engine.catalog import load_catalog
from sandbox_conformance.engine.vocabulary import Vocabulary
from sandbox_conformance.explore.plans import CONVERGES, LIFT, Move, Plan
from sandbox_conformance.explore.search import random_plans
from sandbox_conformance.explore.sweep import workload_of

POOL, ASK, DELETE = map(Move, ("a pool is created", 'sandbox "a" asks for 1 pod', 'sandbox "a" is deleted'))
HOLD = Move("the controller's watch of pods is held back", "hold")


def plan(*moves, judged=()):
    return Plan("opensandbox", moves, judged)


def draw(api, seed, folder, claims=("core",), count=60):
    return list(itertools.islice(random_plans(api, claims, (), seed, folder), count))


def test_the_desired_state_is_not_asked_for_while_a_watch_is_held():
    assert [str(step) for step in plan(POOL, HOLD, ASK).scenario().steps] == [
        "When a pool is created",
        f"Then {CONVERGES}",
        f"When {HOLD.text}",
        f"And {ASK.text}",
        "And the controller has had time to act",
        "And the faults stop",
        f"Then {CONVERGES}",
        "And nothing is leaked",
        "And the controller stops writing",
    ]


@pytest.mark.parametrize("ending", [(LIFT,), ()], ids=["lifted", "shrunk"])
def test_a_stopped_controller_is_started_before_it_is_judged(ending):
    steps = plan(Move("the controller stops", "stop"), ASK, *ending).scenario().steps
    assert [step.text for step in steps[3:6]] == [LIFT.text, "the controller starts", CONVERGES]
    assert {step.kind for step in steps[:5]} == {"when"}


def test_a_plan_contains_one_that_does_less_to_other_objects():
    def lost(write):
        return Move(f"{write} is applied but unanswered", "fault")

    small = plan(lost("write 1 to change a sandbox"), Move('sandbox "b" asks for 2 pods'))
    assert plan(POOL, lost("write 3"), ASK, DELETE).contains(small)
    assert not plan(POOL, ASK, DELETE).contains(small)
    assert not plan(POOL, lost("write 3"), ASK).contains(plan(ASK, ASK))


@pytest.mark.parametrize("api", DEFAULT_APIS)
def test_random_plans_follow_the_seed_and_use_known_steps(api, tmp_path):
    plans = draw(api, 1, tmp_path, ADAPTERS[api].features)
    assert plans == draw(api, 1, tmp_path, ADAPTERS[api].features) != draw(api, 2, tmp_path)
    assert len(set(plans)) == len(plans)
    assert {move.role for each in plans for move in each.moves} == {"action", "fault", "hold", "lift"}
    roles = (pair for each in plans for pair in itertools.pairwise(move.role for move in each.moves))
    assert ("fault", "fault") in roles
    vocabulary = Vocabulary(api)
    for step in {step for each in plans for step in each.scenario().steps}:
        vocabulary.bind(step)


def test_the_cells_of_a_move_stay_as_they_were_typed(tmp_path):
    rows = {row for each in draw("kruise-agents", 1, tmp_path) for move in each.moves for row in move.table}
    assert ("given back", "true") in rows


def test_random_plans_use_no_feature_that_is_not_claimed(tmp_path):
    assert {each.features for each in draw("opensandbox", 1, tmp_path)} == {()}


@pytest.mark.parametrize("api", DEFAULT_APIS)
def test_every_workload_has_moves_to_sweep(api):
    for scenario in load_catalog([FIXTURES / api / "workloads.feature"]).scenarios:
        workload = workload_of(scenario, ())
        assert workload.scene < len(workload.plan.moves)
