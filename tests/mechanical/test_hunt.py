"""What counts as a kill, on a stage whose outcomes the test dictates."""

import asyncio
from types import SimpleNamespace

import pytest

from tools.mechanical import account
from tools.mechanical.hunt import Hunt
from tools.mechanical.journal import Journal, Kill
from tools.mechanical.probes import Probes
from tools.mechanical.sources import Mutant
from tools.mechanical.stage import Played

SOURCES = {"__init__.py": "", "a.py": "x = 1\n" * 9}
SCENARIOS = [f"s{number}" for number in range(20)]
PASSED, FAILED = Played("passed", 1), Played("failed", 1, "then", "why")


def on_line(line, name=None):
    start = 6 * (line - 1) + 4
    return Mutant(name or f"m{line}", "a.py", (line, 4), (line, 5), start, start + 1, "2")


class Stage:
    """Every scenario executes all lines but the last."""

    def __init__(self, outcome, scenarios=SCENARIOS):
        self.jobs = dict.fromkeys(scenarios, SimpleNamespace(scenario=SimpleNamespace(is_timed=False)))
        self.probes = Probes(SOURCES)
        self.outcome = outcome
        self.plays = []

    async def trace(self, scenario):
        return self.outcome(scenario, set()), list(range(8))

    async def play(self, scenario, mutants, canary=False):
        self.plays.append(("canary" if canary else scenario, {each.id for each in mutants}))
        return self.outcome(*self.plays[-1])


@pytest.fixture
def hunt(tmp_path):
    def run(stage, *mutants):
        journal = Journal(tmp_path / "journal", "digest")
        journal.note_sample(99, mutants)
        asyncio.run(Hunt(stage, journal, 3, lambda _: None).run())
        return Journal(tmp_path / "journal", "digest")

    return run


def test_a_failure_of_a_group_is_laid_on_the_one_mutant_that_causes_it(hunt):
    stage = Stage(lambda scenario, names: FAILED if scenario == "s17" and "m3" in names else PASSED)
    journal = hunt(stage, *map(on_line, range(1, 9)))
    assert journal.kills == {"m3": Kill("s17", "then", "why")}
    assert all(set(journal.outcomes[f"m{line}"]) == set(SCENARIOS) for line in (1, 2, 4, 5, 6, 7, 8))
    assert len(stage.plays) < 8 * len(SCENARIOS) / 2


def test_a_mutant_that_makes_a_group_inconclusive_hides_no_other_and_is_not_caught(hunt):
    def outcome(scenario, names):
        if scenario == "s17" and names & {"m1", "m2"}:
            return Played("inconclusive") if "m1" in names else FAILED
        return PASSED

    journal = hunt(Stage(outcome), on_line(1), on_line(2))
    assert set(journal.kills) == {"m2"}
    assert journal.outcomes["m1"]["s17"] == "inconclusive"


def test_a_failure_that_does_not_repeat_is_no_kill(hunt):
    once = iter([FAILED])
    stage = Stage(lambda scenario, names: next(once, PASSED) if names and scenario == "s0" else PASSED)
    journal = hunt(stage, on_line(1))
    assert not journal.kills
    assert journal.outcomes["m1"]["s0"] == "unconfirmed"


def test_a_failure_that_the_unchanged_copy_shares_is_no_kill(hunt):
    stage = Stage(lambda *_: FAILED if stage.plays else PASSED)
    assert not hunt(stage, on_line(1)).kills


def test_a_scenario_that_the_reference_fails_meets_no_mutant(hunt):
    stage = Stage(lambda scenario, _: FAILED if scenario == "s0" else PASSED)
    assert set(hunt(stage, on_line(1)).outcomes["m1"]) == set(SCENARIOS[1:])


def test_a_mutant_that_fails_the_canary_is_told_apart(hunt):
    stage = Stage(lambda _, names: Played("failed", kind="canary") if names else PASSED)
    assert hunt(stage, on_line(1)).kills["m1"].kind == "canary"
    assert {scenario for scenario, _ in stage.plays} == {"canary"}


def test_a_mutant_that_no_scenario_executes_survives_without_a_run(hunt):
    stage = Stage(lambda _, names: FAILED if names else PASSED)
    assert account.survivors(hunt(stage, on_line(9))) == [on_line(9)]
    assert not stage.plays


def test_two_mutants_of_one_line_never_share_a_controller(hunt):
    stage = Stage(lambda *_: PASSED)
    journal = hunt(stage, on_line(1, "one"), on_line(1, "other"))
    assert all(len(names) == 1 for _, names in stage.plays)
    assert set(journal.outcomes["one"]) == set(journal.outcomes["other"]) == set(SCENARIOS)


def test_a_resumed_run_plays_only_new_scenarios(hunt):
    hunt(Stage(lambda *_: PASSED), on_line(1))
    stage = Stage(lambda *_: PASSED, [*SCENARIOS, "new"])
    hunt(stage)
    assert stage.plays == [("new", {"m1"})]


def test_a_run_is_not_resumed_on_another_reference(tmp_path):
    Journal(tmp_path / "journal", "one")
    with pytest.raises(ValueError, match="another version"):
        Journal(tmp_path / "journal", "other")


def test_only_a_survivor_labelled_as_no_change_leaves_the_score(hunt, tmp_path):
    stage = Stage(lambda _, names: FAILED if "m1" in names else PASSED)
    journal = hunt(stage, *map(on_line, range(1, 5)))
    (tmp_path / "triage").write_text("no-change: {m1: wrong, m2: log text}\nmissed: {m3: a gap}")
    assert list(account.score(journal, account.read_triage(tmp_path / "triage")))[-2:] == [
        "Caught 1 of the 3 that change behaviour: 33%",
        "m1 is labelled no-change, yet s0 catches it",
    ]


@pytest.mark.parametrize(
    "text", ["harmless: {m: why}", "missed: {m: }", "missed: [m]", "missed: {m: a}\nno-change: {m: b}"]
)
def test_a_triage_without_one_label_and_one_reason_is_refused(tmp_path, text):
    (tmp_path / "triage").write_text(text)
    with pytest.raises(ValueError, match="triage"):
        account.read_triage(tmp_path / "triage")
