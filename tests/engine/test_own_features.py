"""A config's own features and feature folders, a user's own tags, and finding scenarios."""

import json
import shlex
from pathlib import Path

import pytest

from sandbox_conformance.bundled import FEATURES
from sandbox_conformance.cli import main
from sandbox_conformance.engine import kind_check
from sandbox_conformance.engine.catalog import load_catalog
from sandbox_conformance.engine.finding import has_api_tag
from sandbox_conformance.errors import UsageError
from sandbox_conformance.runs.options import Options
from sandbox_conformance.runs.plan import RunPlan

CONFIG = "api: opensandbox\nfeatures: {gpu: pods have a GPU}\nfeaturePaths: [ours]\n"
FEATURE = """\
@api:opensandbox
Feature: Ours
  Rule: A Straße is paved
    @id:mine @feature:gpu
    Scenario: With a GPU
      Given a pool with 1 ready pod
        | recycle | Noop |
      Then the GPU is {folder}
"""
STEPS = """\
from sandbox_conformance.authoring import Steps

@Steps().then("the GPU is {word}")
def _(world, word):
    assert word
"""


@pytest.fixture(autouse=True)
def team(tmp_path, monkeypatch):
    """The config lies below the working folder, and the steps above the feature file."""
    monkeypatch.chdir(tmp_path)
    Path("team/ours/deep").mkdir(parents=True)
    Path("team/c.yaml").write_text(CONFIG)
    Path("team/ours/steps.py").write_text(STEPS)
    Path("team/ours/deep/mine.feature").write_text(FEATURE, encoding="utf-8")


def edit(name, old, new):
    path = next(Path("team").rglob(name))
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def plan(**options):
    return RunPlan(Options(config=Path("team/c.yaml"), **options))


def mine(run):
    return next(job for job in run.jobs if job.scenario.id == "mine")


def listed(capsys, *options):
    assert main(["list", "--json", *options]) == 0
    return {each["id"]: each for each in json.loads(capsys.readouterr().out)}


def test_own_folders_run_with_the_whole_specification_and_decide_once_claimed():
    run = plan()
    assert "pool-min" in {job.scenario.id for job in run.jobs}
    assert not run.is_filtered
    assert not run.decides(mine(run).scenario)
    rerun = shlex.split(run.rerun.command(mine(run)))
    assert rerun == ["sandbox-conformance", "run", "--config=team/c.yaml", "--only=mine"]


@pytest.mark.parametrize(
    "how", [{"claim": ["gpu"]}, {"feature": ["gpu"]}, {"only": ["mine"]}, {"only": ["mi*"]}]
)
def test_an_own_feature_is_claimed_like_ours(how):
    run = plan(paths=[Path("team/ours/deep/mine.feature")], **how)
    assert run.decides(mine(run).scenario)


def test_the_specification_without_the_own_folders_is_partial_and_known_failures_may_name_them():
    known = "knownFailures: [{scenario: mine, step: 'the GPU is {folder}', reason: none yet}]\napi:"
    edit("c.yaml", "api:", known)
    run = plan(paths=[FEATURES])
    assert run.is_filtered
    assert set(run.known_failures) == {"mine"}


def test_a_claim_that_no_scenario_checks_is_refused():
    edit("c.yaml", "featurePaths: [ours]", "claims: [gpu]")
    with pytest.raises(UsageError, match="gpu is claimed, but no scenario of opensandbox has it"):
        plan()


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("c.yaml", "{gpu:", "{rebind:", "c.yaml: features: 'rebind' is already a feature of opensandbox"),
        ("c.yaml", "{gpu:", "{skip:", "'skip' is already a pytest marker"),
        ("c.yaml", "{gpu:", "{GPU:", "'GPU' must be in lower-case"),
        ("c.yaml", "pods have a GPU", "", "c.yaml: features.gpu: it has no value"),
        ("c.yaml", "{gpu: pods have a GPU}", "[ours]", "folders go under featurePaths"),
        ("c.yaml", "[ours]", "theirs", "c.yaml: featurePaths: team/theirs: no such file"),
        ("c.yaml", "[ours]", "c.yaml", "neither a .feature file nor a folder"),
        (
            "mine.feature",
            "id:mine",
            "id:pool-min",
            "mine.feature:5: a bundled scenario has the id 'pool-min'",
        ),
        ("mine.feature", "id:mine", "id:long-name-direct", "mine.feature:5: a bundled scenario has the id"),
        ("mine.feature", "feature:gpu", "feature:gpus", "unknown feature 'gpus'; the nearest is 'gpu'"),
        ("mine.feature", "feature:gpu", "gpu", "write @feature:gpu"),
    ],
)
def test_a_clash_or_a_slip_is_named(capsys, file, old, new, expected):
    edit(file, old, new)
    assert main(["lint", "--config=team/c.yaml"]) == 2
    assert expected in capsys.readouterr().err


def tagged(tags):
    path = Path("f.feature")
    path.write_text(f"@api:opensandbox {tags}\nFeature: F\n@id:s\nScenario: S\nThen the pool has 1 idle pod")
    return load_catalog([path]).scenarios[0]


def test_other_tags_are_the_users_own():
    own = "smoke issue-589 jira:ABC-1 feature-flags api-v2 app:web flow low idle area:pause owner=me timeout"
    scenario = tagged(" ".join(f"@{name}" for name in [*own.split(), "slow", "smoke"]))
    assert (scenario.tags, scenario.slow, scenario.features) == (tuple(own.split()), True, ("core",))


@pytest.mark.parametrize(
    "tag",
    [
        *("@featur:x", "@Feature:x", "@features:x", "@faeture:x", "@feat:x", "@feature", "@feature=x"),
        *("@feature-rebind", "@feature_scale-down", "@featurerebind", "@smoke,feature:x"),
        *("@ID:x", "@id", "@api", "@API:x", "@apis:opensandbox", "@slwo", "@Slow", "@slow:yes"),
        *("@core", "@Rebind", "@stuck-members", "@agent-sandbox", "@conformance"),
        *("@skip", "@xfail", "@parametrize", "@usefixtures", "@allure:label"),
    ],
)
def test_a_tag_that_was_meant_to_be_ours_or_pytests_is_refused(tag):
    with pytest.raises(UsageError, match=rf"f\.feature:4: .*'{tag}'"):
        tagged(tag)


@pytest.mark.parametrize("fence", ['"""', "```"])
def test_an_api_tag_counts_behind_a_doc_string_and_not_in_one(fence):
    path = Path("f.feature")
    path.write_text(f"Feature: F\nBackground:\nGiven it\n  {fence}yaml\n  @api:theirs\n  {fence}\n")
    assert not has_api_tag(path)
    path.write_text(f"{path.read_text()}@api:opensandbox\nScenario: S\nGiven it\n{fence}\n{fence}")
    assert has_api_tag(path)


def test_the_side_files_of_macos_are_passed_over(capsys):
    for name in ("._mine.feature", "._my_steps.py"):
        Path("team/ours", name).write_bytes(b"\0\5\26\7Mac OS X")
    assert set(listed(capsys, "--config=team/c.yaml", "team/ours")) == {"mine"}


def test_a_glob_takes_rows_and_does_not_choose_between_rival_features():
    assert {job.scenario.id[:17] for job in plan(only=["l*-name-direct"]).jobs} == {"long-name-direct."}
    assert "select-most-warm" not in RunPlan(Options(controller="sh", only=["as-*"])).claims["agent-sandbox"]
    run = RunPlan(Options(controller="sh", only=["as-*"], claim=["select-most-warm"]))
    assert {"select-most-warm", "long-names"} <= run.claims["agent-sandbox"]
    assert "select-least-loaded" not in run.claims["agent-sandbox"]
    with pytest.raises(UsageError, match="no scenario's id fits 'zz"):
        plan(only=["zz*"])


def test_list_shows_the_rule_and_the_file(capsys):
    assert main(["list", "--config=team/c.yaml", "--feature=gpu"]) == 0
    line = "mine  opensandbox  gpu  With a GPU | Rule: A Straße is paved | team/ours/deep/mine.feature:5\n"
    assert capsys.readouterr().out == line
    record = listed(capsys, "--config=team/c.yaml", "--only=m?ne")["mine"]
    assert (record["rule"], record["file"]) == ("A Straße is paved", "team/ours/deep/mine.feature")


@pytest.mark.parametrize(
    ("words", "found"),
    [("WITH a", True), ("strasse", True), ("ready", True), ("noop paved", True), ("noop unpaved", False)],
)
def test_list_searches_titles_rules_steps_and_tables(capsys, words, found):
    assert bool(listed(capsys, "--config=team/c.yaml", "team/ours", "-k", words)) == found


def test_steps_and_spec_know_what_the_config_adds(capsys):
    assert main(["steps", "--config=team/c.yaml"]) == 0
    assert "the GPU is {word}" in capsys.readouterr().out
    assert main(["spec", "--config=team/c.yaml"]) == 0
    page = Path("conformance-spec/index.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("pods have a GPU", "scenario-mine", "scenario-pool-min"))


def test_lint_checks_against_the_crds_that_it_is_given(monkeypatch):
    counts = []
    monkeypatch.setattr(kind_check, "check_against_kinds", lambda _, __, crds: counts.append(len(crds)))
    lint = ["lint", "--config=team/c.yaml", "team/ours"]
    assert main(lint) == main([*lint, f"--crds={FEATURES.parent}/fixtures/opensandbox/crds"]) == 0
    assert counts == [0, 3]
