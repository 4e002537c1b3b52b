"""What becomes of a failed plan. A function stands in for the controller, and says which plays fail."""

import asyncio
import collections
import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from sandbox_conformance.engine.results import Finished, unrun
from sandbox_conformance.explore.account import Account
from sandbox_conformance.explore.campaign import Campaign
from sandbox_conformance.explore.cases import Cases
from sandbox_conformance.explore.plans import LIFT, Move, Plan
from sandbox_conformance.explore.playing import Played
from sandbox_conformance.explore.saving import Shelf
from sandbox_conformance.explore.triage import Triage
from sandbox_conformance.reports.folder import OutputFolder

POOL, ASK, DELETE = map(Move, ("a pool is created", 'sandbox "a" asks for 1 pod', 'sandbox "a" is deleted'))
SPARE = Move('sandbox "b" is touched')
HOLD = Move("the controller's watch of pods is held back", "hold")


def plan(*moves, judged=()):
    return Plan("opensandbox", moves, judged)


def played(plan, outcome, log="a replay"):
    result = unrun(plan.scenario(), outcome, "")
    for step in result["steps"]:
        step["at"] = 0
    if outcome == "failed":
        texts = dict.fromkeys(("promise", "expected", "observed"), "words")
        result["failure"] = {"kind": "crash", "where": "crash", "at": 0, "events": [], "log": [], **texts}
    return Played(plan, Finished(result, {"controller.log": log}), [])


def explore(path, first, fails, is_late=False, others=()):
    """`fails` gets a plan, and the number of its replay. It may answer with an outcome."""
    counts = collections.Counter()

    async def replay(plan, times):
        counts[plan] += times
        answers = [fails(plan, number + 1) for number in range(counts[plan] - times, counts[plan])]
        return [played(plan, each if each == "error" else "failed" if each else "passed") for each in answers]

    async def take_all():
        await asyncio.gather(
            *(triage.take(played(each, "failed", "the first"), 1.0) for each in (first, *others))
        )

    with OutputFolder.open(path, path) as folder:
        shelf = Shelf(folder, lambda api: ["--config=my.yaml"])
        triage = Triage(replay, shelf, lambda news: None)
        triage.is_late = is_late
        asyncio.run(take_all())
        campaign = Campaign(SimpleNamespace(), triage, [], [], Cases((), 1))
        summary, code = Account(campaign, shelf, {"seed": 1}).finish("")
    record = json.loads((path / "explore.json").read_text())
    return SimpleNamespace(summary=summary, code=code, record=record, **record)


def test_a_steady_failure_keeps_what_it_needs(tmp_path):
    def fails(candidate, number):
        # Either of two moves will do, so the two cuts are harmless alone but not together.
        moves = {move.text for move in candidate.moves}
        return DELETE.text in moves and moves & {POOL.text, ASK.text} and "rebind" in candidate.judged

    hurried = Move(DELETE.text, hurried=True)
    large = plan(POOL, SPARE, HOLD, ASK, SPARE, hurried, LIFT, judged=("rebind", "resilience"))
    [finding] = explore(tmp_path, large, fails).findings
    assert finding["moves"] in ([POOL.text, DELETE.text], [ASK.text, DELETE.text])
    assert (finding["features"], finding["shrunk"]) == (["rebind"], True)
    assert (finding["failures"], finding["plays"], finding["intermittent"]) == (5, 5, False)
    assert "--repeat" not in finding["rerun"]
    left = {str(each.relative_to(tmp_path)) for each in tmp_path.glob("*/*")}
    assert left == {finding["file"], f"evidence/{finding['id']}"}


def test_a_steady_failure_is_not_shrunk_to_a_race(tmp_path):
    run = explore(
        tmp_path, plan(HOLD, ASK), lambda each, n: ASK in each.moves and (HOLD in each.moves or n < 4)
    )
    assert [each["moves"] for each in run.findings] == [[HOLD.text, ASK.text]]


def test_a_race_is_a_finding_with_its_rate(tmp_path):
    run = explore(tmp_path, plan(POOL, ASK), lambda each, number: number % 7 == 0)
    [finding] = run.findings
    assert (run.code, run.unconfirmed) == (1, [])
    assert (finding["failures"], finding["plays"], finding["intermittent"]) == (3, 20, True)
    assert (finding["moves"], finding["shrunk"]) == ([POOL.text, ASK.text], False)
    assert finding["rerun"].endswith(f"{finding['file']} --config=my.yaml --repeat=27")
    for text in (run.summary, (tmp_path / finding["file"]).read_text()):
        assert "intermittent: failed 3 of 20 plays" in text
        assert finding["rerun"] in text
    assert (tmp_path / finding["evidence"][0]).read_text() == "the first"


def test_a_race_is_shrunk_only_as_far_as_it_keeps_half_its_rate(tmp_path):
    def fails(candidate, number):
        is_rare = POOL not in candidate.moves
        return ASK in candidate.moves and number % (9 if is_rare else 2) == 1

    [finding] = explore(tmp_path, plan(POOL, SPARE, ASK), fails).findings
    assert finding["moves"] == [POOL.text, ASK.text]
    assert (finding["failures"], finding["plays"], finding["shrunk"]) == (6, 12, True)


@pytest.mark.parametrize(
    ("answer", "is_late", "plays"), [(False, False, 20), (False, True, 5), ("error", False, 1)]
)
def test_a_failure_that_never_recurs_keeps_its_evidence_past_the_next_run(tmp_path, answer, is_late, plays):
    run = explore(tmp_path, plan(ASK), lambda *_: answer, is_late)
    [once] = run.unconfirmed
    assert (run.code, run.findings, once["failures"], once["plays"]) == (3, [], 1, plays)
    assert f"{once['file']} (failed 1 of {plays} play" in run.summary
    explore(tmp_path, plan(POOL), lambda *_: True)
    assert "--repeat=20" in (tmp_path / once["file"]).read_text()
    assert (tmp_path / once["evidence"][0]).read_text() == "the first"


def test_a_failure_that_comes_too_late_for_a_replay_keeps_its_evidence(tmp_path):
    [late] = explore(tmp_path, plan(ASK), lambda *_: True, is_late=True, others=[plan(POOL)]).unconfirmed
    assert (late["moves"], late["plays"]) == ([POOL.text], 1)
    assert (tmp_path / late["evidence"][0]).read_text() == "the first"


def test_a_file_of_an_earlier_run_is_left_as_the_user_edited_it(tmp_path):
    saved = tmp_path / explore(tmp_path, plan(ASK), lambda *_: True).findings[0]["file"]
    saved.write_text("edited")
    explore(tmp_path, plan(ASK), lambda *_: True)
    assert saved.read_text() == "edited"


def test_explore_json_keeps_each_field_of_format_1(tmp_path):
    def assert_has(new, old):
        assert {key: type(new[key]) for key in old} == {key: type(value) for key, value in old.items()}

    released = json.loads(Path(__file__).with_name("format-1.json").read_text())
    record = explore(tmp_path, plan(ASK), lambda *_: True).record
    # The session gives these, and the command's own tests look for them.
    facts = ("suiteVersion", "implementation", "cluster", "claims", "budget")
    assert record["schemaVersion"] == released["schemaVersion"]
    assert_has(record, {key: value for key, value in released.items() if key not in facts})
    for part in ("sweep", "search"):
        assert_has(record[part], released[part])
    assert_has(record["findings"][0], released["findings"][0])
