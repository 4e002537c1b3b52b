"""The config file and the options: clean ones work, and bad ones are refused with the cause."""

import json
from pathlib import Path

import pytest

from sandbox_conformance.apis import DEFAULT_APIS
from sandbox_conformance.bundled import ROOT
from sandbox_conformance.cli import main
from sandbox_conformance.cluster import load_crds
from sandbox_conformance.engine.results import unrun
from sandbox_conformance.errors import UsageError
from sandbox_conformance.runs.config import load_config
from sandbox_conformance.runs.options import Options
from sandbox_conformance.runs.plan import RunPlan
from sandbox_conformance.runs.verdict import entry_for

BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
KNOWN = "knownFailures:\n- {reason: r, scenario: %s}"


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path("c.yaml")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("comand: x", "unknown key 'comand'; the nearest is 'command'"),
        ("implementation: {nmae: x}", "implementation: unknown key 'nmae'; the nearest is 'name'"),
        ("claims: [rebnd]", "claims: unknown feature 'rebnd'; the nearest is 'rebind'"),
        ("claims: rebind", "claims: must be of type array"),
        ("api: opensandbx", "unknown API 'opensandbx'; the nearest is 'opensandbox'"),
        ("timingScale: .nan", "timingScale: must be a number"),
        ("configVersion: 2", "newer than this release reads"),
        ("api: a\napi: b", "2: not valid YAML: the key 'api' appears twice"),
        ("api: a\n---\napi: b", "the key 'api' is set in two YAML documents"),
        ("claims:\n\t- rebind", "there is a tab here"),
        ("api: [", "not valid YAML"),
        ("- api", "expected `key: value` lines"),
        ("# nothing", "the file sets nothing"),
        ("implementation: {name: mine}", "it names an implementation, but no command"),
        ("env: {LEVEL: debug}", "it sets env for a controller, but no command"),
        ("crds: config/crd", "it sets crds for a controller, but no command"),
        ("identityLabelPatch: {}", "it sets identityLabelPatch for a controller, but no command"),
        ("timingScale: 1:30", "timingScale: '1:30' is text; write a plain number"),
        ("configVersion: '1'", "configVersion: '1' is text; write a plain number"),
        ("env: {LEVEL: }", "env.LEVEL: it has no value"),
        ("command:\nclaims: [rebind]", "the command is empty"),
        ("command: ./nowhere", "the controller ./nowhere cannot be found"),
        (KNOWN % "pool-mn, step: x", "unknown scenario 'pool-mn'; the nearest is 'pool-min'"),
        (KNOWN % "pool-min, step: the pool has 3 idle", "the nearest is 'the pool has 3 idle pods'"),
        (KNOWN % "pool-min", "exactly one of step and invariant"),
        pytest.param(BOMB, "YAML nodes once aliases are expanded", id="alias-bomb"),
        pytest.param("[" * 500, "nested more than", id="deep"),
        pytest.param("#" * 9 * 2**20, "larger than the limit of 8 MiB", id="large"),
    ],
)
def test_bad_config(config, text, expected):
    config.write_text(text)
    with pytest.raises(UsageError) as refusal:
        RunPlan(Options(config=config))
    assert str(refusal.value).startswith("c.yaml")
    assert expected in str(refusal.value)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (Options(only=["pool-mn"]), "the nearest is 'pool-min'"),
        (Options(feature=["scaledown"]), "the nearest is 'scale-down'"),
        (Options(mutant="never-rebind"), "the nearest is 'never-rebinds'"),
        (Options(cluster="existing"), "needs both --kubeconfig FILE and --context NAME"),
        (Options(attach=True), "--attach runs one scenario"),
        (Options(controller="sh", mutant="never-rebinds"), "mutants are variants of the reference"),
    ],
)
def test_bad_options(options, expected):
    with pytest.raises(UsageError, match=expected):
        RunPlan(options)


def test_encoding_line_ends_and_documents_change_nothing(config):
    config.write_text("implementation: {name: 沙箱}\nclaims: [rebind]\n", encoding="utf-8")
    clean = load_config(config)
    config.write_bytes(
        "---\r\nimplementation: {name: 沙箱}\r\n---\r\nclaims: [rebind]\r\n---\r\n".encode("utf-8-sig")
    )
    assert load_config(config) == clean


@pytest.mark.parametrize("word", ["0027", "10:30", "1_000", "0x1F", "1.10", "+5", "on", "true", "2026-01-02"])
def test_text_stays_as_it_was_typed(config, word):
    config.write_text(
        f"env:\n  {word}: {word}\ncommand:\n- sh\n- {word}\nimplementation:\n  version: {word}\n"
    )
    read = load_config(config)
    assert (read.env, read.command, read.implementation) == ({word: word}, ["sh", word], {"version": word})


def test_an_alias_may_be_text_in_one_place_and_a_number_in_another(config):
    config.write_text("env: {<<: {A: 007}, SCALE: &scale 2.50}\ntimingScale: *scale")
    read = load_config(config)
    assert (read.env, read.timing_scale) == ({"A": "007", "SCALE": "2.50"}, 2.5)


@pytest.mark.parametrize("api", DEFAULT_APIS)
def test_init_writes_a_config_that_loads_and_overwrites_nothing(config, api):
    assert main(["init", str(config), f"--api={api}", "--controller=sh -c 'x: #y'"]) == 0
    plan = RunPlan(Options(config=config))
    assert (plan.apis, plan.implementation.command.argv[1:]) == ([api], ["-c", "x: #y"])
    assert "knownFailures" in json.loads(Path("sandbox-conformance.schema.json").read_text())["properties"]
    written = config.read_text()
    assert main(["init", str(config)]) == 2
    assert config.read_text() == written


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.yaml")), ids=lambda path: path.name)
def test_examples_name_real_scenarios_and_steps(example):
    api = load_config(example).api
    plan = RunPlan(Options(config=example, controller="sh", crds=ROOT / "fixtures" / api / "crds"))
    assert plan.known_failures


def test_claims():
    plan = RunPlan(Options(controller="sh", api="opensandbox", claim=["rebind", "long-names"]))
    deciding = {job.scenario.id for job in plan.jobs if plan.decides(job.scenario)}
    assert {"pool-min", "rebind-deleted-pod", "rebind-before-ready", "long-name-direct.64"} <= deciding
    assert not {"long-name-label.64", "scale-down-direct"} & deciding
    assert not plan.is_filtered


@pytest.mark.parametrize(("listed", "status"), [("[]", "differs"), ("[granted-ready]", "matches")])
def test_a_known_failure_hides_no_other_invariant_unless_it_says_so(tmp_path, listed, status):
    known = f"{{scenario: pool-min, reason: why, invariant: one-holder, alsoBreaks: {listed}}}"
    (config := tmp_path / "c.yaml").write_text(f"knownFailures: [{known}]")
    plan = RunPlan(Options(config=config, only=["pool-min"]))
    result = unrun(plan.jobs[0].scenario, "failed", "")
    result |= {"failure": {"where": "one-holder"}, "coreInvariants": ["one-holder", "granted-ready"]}
    assert entry_for(plan, plan.jobs[0], result)["knownFailure"]["status"] == status


def crds_that_store_v2(conversion):
    """The suite's own, which still serve the version that the scenarios use."""
    crds = load_crds(ROOT / "fixtures/opensandbox/crds")
    for crd in crds:
        [version] = crd["spec"]["versions"]
        crd["spec"]["versions"] = [{**version, "name": "v2"}, {**version, "storage": False}]
        crd["spec"]["conversion"] = {"strategy": conversion}
    Path("crds.yaml").write_text("\n---\n".join(map(json.dumps, crds)))
    return Path("crds.yaml")


def test_a_manifest_may_be_of_a_served_version_that_is_not_stored(config):
    own = [ROOT / "examples/own-features/opensandbox"]
    assert RunPlan(Options(paths=own, crds=crds_that_store_v2("None"), api="opensandbox")).jobs


def test_a_version_that_needs_a_conversion_webhook_is_refused_as_such(config):
    with pytest.raises(UsageError, match="at v1alpha1 without a conversion webhook"):
        RunPlan(Options(crds=crds_that_store_v2("Webhook"), api="opensandbox"))
