"""Which scenarios of upgrade, downgrade and failover run, and with what. No controller runs here."""

import shutil
from pathlib import Path

import pytest

from sandbox_conformance.apis import DEFAULT_APIS
from sandbox_conformance.bundled import EXAMPLES, ROOT
from sandbox_conformance.cli import main
from sandbox_conformance.engine.results import unrun
from sandbox_conformance.errors import UsageError
from sandbox_conformance.runs import deploying, verdict
from sandbox_conformance.runs.config import load_config
from sandbox_conformance.runs.options import Options
from sandbox_conformance.runs.plan import RunPlan

CONFIG = Path("c.yaml")
NEW_FEATURES = {"upgrade", "downgrade", "failover", "lease-release"}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("old", "new"):
        Path(name).write_text(name)
        Path(name).chmod(0o755)


def plan(text, **options):
    CONFIG.write_text(text)
    return RunPlan(Options(config=CONFIG, **options))


def job(text, scenario, **options):
    [only] = plan(text, only=[scenario], **options).jobs
    return only


def words(command):
    return [Path(command.argv[0]).name, *command.argv[1:]]


@pytest.mark.parametrize("api", ["opensandbox", "agent-sandbox"])
def test_a_released_config_skips_them_all_and_can_still_be_conformant(api):
    shutil.copy(ROOT / f"tests/reports/release-0.1.0/{api}.yaml", CONFIG)
    run = RunPlan(Options(config=CONFIG, controller="./new", crds=ROOT / "fixtures" / api / "crds"))
    new = [each for each in run.jobs if NEW_FEATURES.intersection(each.scenario.features)]
    assert {each.skip.partition(";")[0] for each in new} == {
        "no old build is named",
        "nothing says how to turn leader election on",
    }
    entries = [
        verdict.entry_for(run, each, unrun(each.scenario, "skipped" if each.skip else "passed", ""))
        for each in run.jobs
    ]
    assert verdict.run_result(entries, complete=True, filtered=run.is_filtered) == "conformant"
    others = [each for each in verdict.feature_statuses(run, entries) if each["name"] not in NEW_FEATURES]
    assert {each["support"] for each in others if each["name"] != "select-least-loaded"} == {"supported"}


def test_the_reference_is_held_to_all_four_but_to_no_lease_under_given_roles():
    assert plan("api: opensandbox").claims["opensandbox"] >= NEW_FEATURES
    Path("roles.yaml").write_text(
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r},"
        " rules: [{apiGroups: [''], resources: [pods], verbs: ['*']}]}"
    )
    claims = plan("api: opensandbox", rbac=Path("roles.yaml")).claims["opensandbox"]
    assert claims & NEW_FEATURES == {"upgrade", "downgrade"}


def test_an_upgrade_begins_under_the_old_build_and_a_downgrade_under_the_new():
    text = "command: ./new -n\nupgradeFrom: [./old, 010]\nenv: {A: b}"
    up, down = job(text, "upgrade-at-rest").command, job(text, "downgrade-at-rest").command
    assert (words(up), up.is_old, up.env) == (["old", "010"], True, {"A": "b"})
    assert (words(up.successor), up.successor.is_old) == (["new", "-n"], False)
    assert (words(down), words(down.successor), down.successor.is_old) == (
        ["new", "-n"],
        ["old", "010"],
        True,
    )
    assert job(text, "pool-min").command.successor is None


def test_the_option_outranks_the_config_and_is_reported_without_its_secrets():
    run = plan("command: ./new\nupgradeFrom: ./new", upgrade_from="./old --token=Hunter2Hunter2")
    described = run.implementation.describe(run.apis)
    assert described["oldBinary"] == "old" and described["oldDigest"] != described["digest"]
    rerun = run.rerun.command(run.jobs[0])
    assert "--upgrade-from=./old " in rerun and "Hunter2" not in rerun


def test_election_is_on_in_failover_alone():
    text = "command: ./new\nenv: {A: b}\nleaderElection: {args: --elect 'a b', env: {ID: '{replica}'}}"
    for scenario in ("failover-killed", "failover-shutdown"):
        command = job(text, scenario).command
        assert (words(command), command.replicas) == (["new", "--elect", "a b"], 2)
        assert command.env == {"A": "b", "ID": "{replica}"}
    assert words(job(text, "restart-keeps-pods").command) == ["new"]


def test_a_machine_that_cannot_give_the_namespace_file_skips_with_the_remedy(monkeypatch):
    monkeypatch.setattr(deploying, "why_no_namespace_file", lambda: "unshare: not found")
    skip = job("command: ./new\nleaderElection: {namespaceFrom: service-account}", "failover-killed").skip
    assert "unshare: not found" in skip and "user namespaces" in skip


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("upgradeFrom: ./old", "it sets upgradeFrom for a controller, but no command"),
        ("leaderElection: {}", "it sets leaderElection for a controller, but no command"),
        ("command: ./new\nupgradeFrom: ./older", "upgradeFrom: the controller ./older cannot be found"),
        ("command: ./new\nleaderElection: true", "leaderElection: must be of type object"),
        ("command: ./new\nleaderElection: {arg: [-e]}", "the nearest is 'args'"),
        ('command: ./new\nleaderElection: {args: "\'"}', "leaderElection: args: No closing quotation"),
        ("command: ./new\nleaderElection: {env: {A: }}", "leaderElection.env.A: it has no value"),
    ],
)
def test_a_bad_setting_is_named(text, cause):
    with pytest.raises(UsageError, match=r"^c\.yaml: ") as refusal:
        plan(text)
    assert cause in str(refusal.value)


def test_a_scenario_has_one_way_to_be_run():
    Path("a.feature").write_text(
        "@api:opensandbox @feature:upgrade @feature:lease-release\nFeature: F\n@id:a\nScenario: S\n"
        "When a pool is created\nThen the pool has 0 pods\n"
    )
    with pytest.raises(UsageError, match=r"a\.feature:4: a scenario cannot be of both failover and upgrade"):
        RunPlan(Options(paths=[Path("a.feature")]))


@pytest.mark.parametrize("api", DEFAULT_APIS)
def test_init_turns_election_on_as_upstream_needs_it(api):
    assert main(["init", str(CONFIG), f"--api={api}", "--controller=./new"]) == 0
    written = load_config(CONFIG).leader_election
    CONFIG.write_text((EXAMPLES / f"{api}.yaml").read_text().replace("# leaderElection", "leaderElection"))
    assert written and written == load_config(CONFIG).leader_election


def test_init_only_suggests_it_for_a_command_with_flags_of_its_own():
    assert main(["init", str(CONFIG), "--controller=./new --mine"]) == 0
    assert load_config(CONFIG).leader_election is None and "# leaderElection:" in CONFIG.read_text()


def test_explore_refuses_to_sweep_upgrades_without_an_old_build(capsys):
    assert main(["explore", "--kind=upgrades", "--controller=./new"]) == 2
    assert "--kind upgrades: no old build is named" in capsys.readouterr().err
