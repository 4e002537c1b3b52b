"""How `review` reads the plays of two builds. test_workflow.py and command/test_review.py run it."""

import random
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from sandbox_conformance.reports import review_views
from sandbox_conformance.reports.reader import read_report
from sandbox_conformance.reports.review import Review
from sandbox_conformance.runs import reviewing
from sandbox_conformance.runs.repeats import join_repeats

OUTCOMES = {"p": "passed", "f": "failed", "c": "failed", "i": "inconclusive", "e": "error", "s": "skipped"}
"""`c` is a failure that breaks a core invariant."""


@pytest.fixture
def runs(make_entry, make_report):
    """One build's first run and its repeats, from a letter for each play of the scenario `one`."""

    def make(letters, **changes):
        plays = [
            make_entry(
                OUTCOMES[each], **changes, **({"coreInvariants": ["one-holder"]} if each == "c" else {})
            )
            for each in letters
        ]
        first = make_report(make_entry("passed", "fine"), *plays[:1])
        return [("first", first), ("repeats", make_report(*join_repeats(plays[1:])))]

    return make


def finding(review):
    return next(each for each in review.findings if each.entry["id"] == "one")


@pytest.mark.parametrize(
    ("base", "head", "category", "code"),
    [
        ("p", "p", "still passing", 0),
        ("f", "f", "still failing", 0),
        ("pppppp", "ffffff", "regressed", 1),
        ("p" * 20, "f" * 8 + "p" * 12, "regressed", 1),
        ("f" + "p" * 19, "f" * 20, "regressed", 1),
        ("ffffff", "cccccc", "regressed", 1),
        ("ffffff", "cfffff", "still failing", 0),
        ("cccccc", "cccccc", "still failing", 0),
        ("ffffff", "pppppp", "fixed", 0),
        ("f" * 10 + "p" * 10, "p" * 20, "fixed", 0),
        ("f" * 20, "p" * 19 + "f", "unsteady", 0),
        ("fppppp", "pppppp", "unsteady", 0),
        ("pppppp", "fppppp", "unsteady", 0),
        ("p" * 20, "f" * 7 + "p" * 13, "unsteady", 0),
        ("pppppp", "ippppp", "unsteady", 0),
        ("pppppp", "eppppp", "unsteady", 0),
        ("pppppp", "iiiiii", "not judged", 3),
        ("p" * 20, "f" * 7 + "i" * 13, "not judged", 3),
        ("pppppp", "eeeeee", "not judged", 3),
        ("pppppp", "feeeee", "not judged", 3),
        ("e", "e", "not judged", 3),
        ("eeeeee", "ffffff", "not judged", 3),
        ("iiiiii", "ffffff", "not judged", 3),
        ("p", "s", "not judged", 3),
        ("p", "", "not judged", 3),
        ("", "f", "not judged", 3),
        ("", "p", "not compared", 0),
        ("f", "", "not compared", 0),
        ("s", "s", "not compared", 0),
        ("i", "i", "not compared", 0),
        ("eeeeee", "pppppp", "not compared", 0),
        ("ffffff", "iiiiii", "not compared", 0),
    ],
)
def test_categories(runs, base, head, category, code):
    review = Review(runs(base), runs(head), {})
    assert (finding(review).category, review.exit_code) == (category, code)
    assert f"1 {category}" in review_views.counts(review).replace("2 still", "1 still")


def test_neither_a_claim_nor_a_known_failure_excuses_a_regression(runs):
    head = runs("ffffff", deciding=False, known="matches", flaky=True)
    assert Review(runs("pppppp"), head, {}).exit_code == 1


THEN, FURTHER = ({"keyword": "Then", "text": words, "status": "passed"} for words in ("this", "that"))


@pytest.mark.parametrize(
    ("base", "head", "edit", "category"),
    [
        ("ffffff", "pppppp", {"steps": [THEN, FURTHER]}, "not compared"),
        ("pppppp", "ffffff", {"steps": [THEN, FURTHER]}, "not judged"),
        ("pppppp", "ffffff", {"manifestsDigest": "b"}, "not judged"),
        ("p", "p", {"steps": [THEN, FURTHER]}, "not compared"),
        ("p", "p", {"steps": [FURTHER]}, "not judged"),
    ],
)
def test_an_edited_scenario_is_neither_fixed_nor_regressed_nor_still_passing(
    runs, base, head, edit, category
):
    before = {"steps": [THEN], "manifestsDigest": "a"}
    review = Review(runs(base, **before), runs(head, **before | edit), {})
    assert finding(review).category == category
    assert "edited" in review_views.as_markdown(review)


def test_a_known_race_that_both_builds_lose_is_repeated(runs):
    assert not finding(Review(runs("f"), runs("f"), {})).varies
    assert finding(Review(runs("f", flaky=True), runs("f"), {})).varies
    assert not finding(Review(runs("p", flaky=True), runs("p", flaky=True), {})).varies


@pytest.mark.parametrize("side", ["base", "head"])
def test_a_run_that_ended_early_gives_no_judgement(runs, side):
    for broken in (0, 1):
        sides = {"base": runs("pp"), "head": runs("pp")}
        sides[side][broken][1].update(complete=False, message="it never started")
        review = Review(sides["base"], sides["head"], {})
        assert review.exit_code == 3
        assert f"The {side} run is incomplete: it never started" in review_views.as_text(review, Path())


def test_a_review_of_nothing_gives_no_judgement(make_entry, make_report):
    skipped = [("first", make_report(make_entry("skipped")))]
    assert Review(skipped, skipped, {}).exit_code == 3


@pytest.mark.parametrize("render", [review_views.as_markdown, review_views.as_page])
def test_an_accepted_change_is_shown_with_its_reason_and_its_rates(runs, render):
    review = Review(runs("pppppp"), runs("ffffff"), {"one": "slots are refilled now", "fine": "in vain"})
    assert (finding(review).category, review.exit_code) == ("accepted", 0)
    for words in ("slots are refilled now", "base passed 6 of 6; head failed 6 of 6", "did not occur"):
        assert words in render(review)


def test_a_failure_among_the_repeats_is_the_one_that_is_shown(runs):
    page = review_views.as_page(Review(runs("fppppp"), runs("pppfpp"), {}))
    assert "./first/report.html#why-one" in page and "./repeats/report.html#why-one" in page


def test_a_comment_on_many_regressions_fits_githubs_limit(make_entry, make_report):
    base, head = (
        [("first", make_report(*(make_entry(outcome, f"case-{n}", runs=[outcome] * 6) for n in range(700))))]
        for outcome in ("passed", "failed")
    )
    comment = review_views.as_markdown(Review(base, head, {}))
    assert "`case-699`" in comment and len(comment) < 20_000


def test_hostile_text_stays_text(hostile, hostile_text):
    hostile["complete"] = True
    passing = {**hostile, "scenarios": [{**each, "outcome": "passed"} for each in hostile["scenarios"]]}
    accepted = {hostile["scenarios"][-1]["id"]: hostile_text}
    review = Review([("base", passing)] * 6, [("head", hostile)] * 6, accepted, [hostile_text])
    assert review.of("regressed") and review.of("accepted")
    comment = MarkdownIt("commonmark").render(review_views.as_markdown(review))
    page = review_views.as_page(review)
    assert "<script" not in comment and "<a " not in comment and "<img" not in comment + page
    assert page.count("<script") == 1
    assert "\x1b" not in page + review_views.as_text(review, Path())


def test_a_report_of_the_first_release_can_be_either_side():
    released = [("base", read_report(Path(__file__).with_name("release-0.1.0")))]
    review = Review(released, released, {})
    assert review.exit_code == 0 and review.of("still failing")
    assert "Still failing" in review_views.as_page(review)


class CoinBuild:
    """A build with one scenario that fails at some rate."""

    def __init__(self, side, rate, generator, runs):
        self.side, self.runs, self.plan = side, [], None
        self._toss = lambda: "f" if generator.random() < rate else "p"
        self._make = runs

    def clear(self, out): ...

    def play(self, out, only=(), repeat=1):
        self.runs.append((self.side, self._make([self._toss() for _ in range(repeat)])))


@pytest.fixture
def review_coins(monkeypatch, stored, tmp_path):
    monkeypatch.setattr(reviewing, "_accepted_changes", lambda *_: ({}, []))
    generator = random.Random(16)

    def report(letters):
        runs = [OUTCOMES[each] for each in letters]
        entry = {**stored["scenarios"][0], "id": "one", "outcome": min(runs), "runs": runs}
        return {**stored, "scenarios": [entry]}

    def review(*rates):
        base, head = (
            CoinBuild(*each, generator, report) for each in zip(("base", "head"), rates, strict=True)
        )
        return finding(reviewing.review(base, head, tmp_path, None))

    return review


def test_a_race_that_both_builds_have_is_next_to_never_a_regression(review_coins):
    categories = [review_coins(rate, rate).category for rate in (0.1, 0.3, 0.5, 0.7, 0.9) for _ in range(400)]
    assert categories.count("regressed") <= 2
    assert categories.count("unsteady") > 500


def test_a_new_race_is_a_regression_once_it_has_struck(review_coins):
    struck = [each for each in (review_coins(0, 0.6) for _ in range(200)) if each.head.count("failed")]
    assert sum(each.category == "regressed" for each in struck) > 0.85 * len(struck) > 80


def test_only_what_differs_is_repeated(review_coins):
    plays = [len(review_coins(*rates).head.outcomes) for rates in ((0, 0), (1, 1), (0, 1), (1, 0))]
    assert plays == [1, 1, 6, 6]
