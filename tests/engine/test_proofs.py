"""The account that `mutants` gives of made-up results. No mutant runs here."""

import contextlib
import json
from dataclasses import replace

import pytest

from sandbox_conformance.apis import ADAPTERS, DEFAULT_APIS
from sandbox_conformance.engine.results import Finished, unrun
from sandbox_conformance.engine.vocabulary import Vocabulary
from sandbox_conformance.runs import proofs
from sandbox_conformance.runs.mutation import Mutation
from sandbox_conformance.runs.options import Options
from sandbox_conformance.runs.plan import RunPlan
from sandbox_conformance.runs.reference import proving_mutants

VOCABULARIES = {api: Vocabulary(api) for api in DEFAULT_APIS}
OWN_PHRASE = "task {string} is {fate}: told to stop"
SHARED_PHRASE = "{owner} {has} {amount} {things}: the cluster has N KIND, all ready"


def phrase(job, step):
    return proofs._name_in(job.scenario.api, step)


def failing(job, kind, where, steps=(), core=()):
    result = unrun(job.scenario, "failed", "it is wrong")
    result["failure"] = {"kind": kind, "where": where}
    for index in steps:
        result["steps"][index]["status"] = "failed"
    if core:
        result["coreInvariants"] = list(core)
    return result


def failing_everywhere(job, but=None, of=None):
    """At each Then and each invariant, except the one named `but` in the API `of`, or in any."""
    but = but if of in (None, job.scenario.api) else None
    names = [each.name for each in ADAPTERS[job.scenario.api].invariants if each.name != but]
    steps = enumerate(job.scenario.steps)
    thens = [index for index, step in steps if step.kind == "then" and phrase(job, step) != but]
    return failing(job, "invariant", names[0], thens, names)


@pytest.fixture
def finish(tmp_path):
    def finish(result_of, trouble="", **options):
        with contextlib.ExitStack() as stack:
            session = Mutation(RunPlan(Options(all_mutants=True, **options)), tmp_path, stack)
            for job in session.expected:
                if result := result_of(job):
                    session.record(job, Finished(result))
            summary, code = session.finish(trouble, explains=False)
        return code, summary, json.loads((tmp_path / "mutants.json").read_text())

    return finish


def proven(report):
    return {each["name"] for each in report["proofs"] if each["pairs"]}


def test_each_phrase_is_a_then_of_some_scenario_that_a_mutant_names(finish):
    code, _, report = finish(failing_everywhere)
    assert (code, report["gaps"]) == (0, [])
    assert {OWN_PHRASE, SHARED_PHRASE, "one-holder", "ready-is-earned"} <= proven(report)


@pytest.mark.parametrize(
    ("dead", "api", "gap"),
    [
        (OWN_PHRASE, "opensandbox", f"no mutant fails at the phrase {OWN_PHRASE!r} of opensandbox"),
        (SHARED_PHRASE, "agent-sandbox", f"no mutant fails at the phrase {SHARED_PHRASE!r} of agent-sandbox"),
        ("one-holder", "opensandbox", "no mutant fails at the invariant one-holder of opensandbox"),
    ],
)
def test_a_dead_check_fails_the_run_though_every_mutant_is_caught(finish, dead, api, gap):
    code, summary, report = finish(lambda job: failing_everywhere(job, but=dead, of=api))
    assert all(pair["caught"] for pair in report["pairs"])
    assert (code, report["gaps"]) == (1, [gap])
    assert gap in summary.splitlines()
    assert [(each["api"], each["name"]) for each in report["proofs"] if not each["pairs"]] == [(api, dead)]


@pytest.mark.parametrize(
    ("narrowed", "dead", "code"),
    [
        ({"api": "opensandbox"}, "one-holder", 1),
        ({"api": "opensandbox"}, SHARED_PHRASE, 1),
        ({"api": "agent-sandbox"}, OWN_PHRASE, 0),
        ({"feature": ["tasks"]}, OWN_PHRASE, 1),
        ({"feature": ["tasks"]}, "one-holder", 0),
        ({"feature": ["scale-down"]}, "release-before-grant", 1),
        ({"only": ["tasks-stop-on-deletion"]}, OWN_PHRASE, 0),
        ({"only": ["lag-retry-limit"]}, SHARED_PHRASE, 1),
        ({"only": ["lag-retry-limit"], "mutant": "no-shared-retry-limit"}, SHARED_PHRASE, 0),
    ],
)
def test_a_narrowed_run_owes_the_proofs_that_no_other_pair_could_give(finish, narrowed, dead, code):
    assert finish(lambda job: failing_everywhere(job, but=dead), **narrowed)[0] == code


@pytest.mark.parametrize(
    ("api", "narrowed", "gaps"),
    [
        (None, {}, ["no mutant fails at the phrase 'all is well'"]),
        (None, {"api": "opensandbox"}, []),
        (
            "opensandbox",
            {"api": "opensandbox"},
            ["no mutant fails at the phrase 'all is well' of opensandbox"],
        ),
        ("opensandbox", {"feature": ["tasks"]}, []),
    ],
)
def test_a_phrase_that_no_scenario_uses_is_unproven(finish, monkeypatch, api, narrowed, gaps):
    known = VOCABULARIES["opensandbox"].definitions
    model = next(each for each in known if each.kind == "then")
    vocabulary = proofs._vocabulary("opensandbox")
    monkeypatch.setattr(vocabulary, "definitions", [*known, replace(model, api=api, phrase="all is well")])
    assert finish(failing_everywhere, **narrowed)[2]["gaps"] == gaps


def test_proofs_plays_each_listed_pair_and_no_other(finish):
    code, _, report = finish(failing_everywhere, listed_pairs=True)
    lists = [each for api in DEFAULT_APIS for each in proving_mutants(api).items()]
    listed = [(scenario, mutant) for scenario, names in lists for mutant in names]
    assert sorted((pair["scenario"], pair["mutant"]) for pair in report["pairs"]) == sorted(listed)
    assert (code, report["gaps"]) == (0, [])


def test_proofs_owes_a_check_that_only_an_unlisted_pair_could_prove(finish, monkeypatch):
    for job in RunPlan(Options(all_mutants=True)).jobs:
        if any(phrase(job, step) == OWN_PHRASE for step in job.scenario.steps):
            monkeypatch.delitem(proving_mutants(job.scenario.api), job.scenario.id, raising=False)
    code, _, report = finish(failing_everywhere, listed_pairs=True)
    gap = f"no mutant in proving-pairs.yaml fails at the phrase {OWN_PHRASE!r} of opensandbox"
    assert code == 1
    assert gap in report["gaps"]


def test_a_pair_that_was_not_judged_excuses_its_own_checks_alone(finish):
    def result_of(job):
        if job.scenario.id == "tasks-stop-on-deletion":
            return unrun(job.scenario, "error", "the cluster broke")
        return failing_everywhere(job, but=dead)

    dead = OWN_PHRASE
    assert finish(result_of, api="opensandbox")[0] == 3
    dead = SHARED_PHRASE
    assert finish(result_of, api="opensandbox")[0] == 1


def test_a_run_that_was_cut_short_gives_no_judgement(finish):
    code, _, report = finish(lambda job: None, trouble="interrupted")
    assert (code, report["gaps"]) == (3, [])


def test_a_proof_is_of_the_step_that_failed_and_names_its_pair(finish):
    def result_of(job):
        [index] = [i for i, step in enumerate(job.scenario.steps) if phrase(job, step) == OWN_PHRASE]
        return failing(job, "then", job.scenario.place(index), [index])

    pair = {"mutant": "does-not-wait-for-task-stop", "scenario": "tasks-stop-on-deletion"}
    _, _, report = finish(result_of, mutant=pair["mutant"], only=[pair["scenario"]])
    assert report["proofs"] == [{"kind": "then", "api": "opensandbox", "name": OWN_PHRASE, "pairs": [pair]}]


def test_a_crash_during_a_then_proves_nothing(finish):
    _, _, report = finish(lambda job: failing(job, "crash", "crash", [-1]), only=["tasks-retain"])
    assert proven(report) == set()


def test_a_phrase_that_fails_as_a_given_is_not_proven(finish):
    def result_of(job):
        givens = [index for index, step in enumerate(job.scenario.steps) if step.kind == "given"]
        return failing(job, "invariant", "release-before-grant", givens)

    assert proven(finish(result_of, only=["lag-retry-limit"])[2]) == {"release-before-grant"}
