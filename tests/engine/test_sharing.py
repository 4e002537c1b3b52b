"""What the APIs share stands once, and nothing but an adapter knows an API."""

import collections
import re
from pathlib import Path

import pytest
import yaml

from sandbox_conformance.apis import ADAPTERS, DEFAULT_APIS
from sandbox_conformance.apis.roles import plural
from sandbox_conformance.bundled import ROOT
from sandbox_conformance.engine.catalog import load_catalog, load_specification
from sandbox_conformance.engine.references import named_kind
from sandbox_conformance.engine.served_kinds import ServedKinds
from sandbox_conformance.engine.sharing import apis_without_clashes
from sandbox_conformance.errors import UsageError
from sandbox_conformance.runs.config import load_config
from sandbox_conformance.runs.options import Options
from sandbox_conformance.runs.plan import RunPlan, crds_for


def test_a_shared_file_is_written_out_in_the_nouns_of_each_api():
    scenarios = load_catalog([ROOT / "features/shared/ready-lag.feature"]).scenarios
    told = {each.id: (each.api, each.steps[2].text) for each in scenarios}
    assert told["lag-burst-pooled"] == ("opensandbox", "128 sandboxes are created at once")
    assert told["as-lag-burst"] == ("agent-sandbox", "128 claims are created at once")
    assert told["lag-retry-limit"] == ("opensandbox", "128 direct sandboxes are created at once")


def test_a_user_s_file_must_name_its_api(tmp_path):
    (path := tmp_path / "mine.feature").write_text(
        "@api:*\nFeature: F\n@id:a\nScenario: S\nThen nothing is leaked"
    )
    with pytest.raises(UsageError, match=r"mine.feature:4: unknown API '\*'"):
        load_catalog([path])


def test_each_api_has_every_shared_scenario_with_its_released_standing():
    scenarios = {each.id: each for each in load_specification(DEFAULT_APIS).scenarios if each.is_shared}
    places = collections.Counter((each.path, each.line) for each in scenarios.values())
    lacking = {each.id for each in scenarios.values() if places[each.path, each.line] != len(DEFAULT_APIS)}
    assert lacking == {f"{api}{way}grade-then-delete" for api in ("", "as-") for way in ("up", "down")}
    assert scenarios["stale-pods"].features == ("resilience",)
    assert scenarios["as-pool-stale-cache"].features == ("core",)


def test_an_api_s_own_folder_is_not_its_whole_specification():
    own = ADAPTERS["opensandbox"].scenarios
    assert RunPlan(Options(paths=[own])).is_filtered
    assert not RunPlan(Options(paths=[own, own.with_name("shared")], api="opensandbox")).is_filtered


def test_no_module_of_the_machinery_names_an_api():
    names = re.compile(
        "open.?sandbox|agent.?sandbox|batch.?sandbox|sandbox.?claim|identity.?label|kruise|sandbox.?set",
        re.IGNORECASE,
    )
    machinery = ROOT / "sandbox_conformance"
    files = [each for each in machinery.rglob("*.*") if each.suffix in (".py", ".json", ".html")]
    general = [each for each in files if not each.is_relative_to(machinery / "apis")]
    assert general
    assert [
        str(file) for file in (*general, *(ROOT / "steps").glob("*.py")) if names.search(file.read_text())
    ] == []


@pytest.mark.parametrize("api", ["", "api: opensandbox", "api: agent-sandbox"])
def test_the_released_key_of_an_api_is_valid_in_any_config(tmp_path, api):
    (path := tmp_path / "c.yaml").write_text(f"{api}\nidentityLabelPatch: {{}}")
    assert load_config(path).api_settings == {"identityLabelPatch": {}}


@pytest.mark.parametrize("api", DEFAULT_APIS)
def test_the_example_has_the_adapter_s_launch_flags(api):
    command = yaml.safe_load((ROOT / "examples" / f"{api}.yaml").read_text())["command"]
    assert set() < set(ADAPTERS[api].launch_flags) <= set(command)


def test_a_cluster_that_people_use_gets_no_api_whose_plurals_clash_unless_it_is_named():
    existing = {"cluster": "existing", "kubeconfig": Path("kubeconfig"), "context": "lab"}
    assert RunPlan(Options()).apis == ["opensandbox", "agent-sandbox", "kruise-agents"]
    assert RunPlan(Options(**existing)).apis == apis_without_clashes() == ["opensandbox", "agent-sandbox"]
    named = RunPlan(Options(**existing, api="kruise-agents"))
    assert named.apis == ["kruise-agents"]
    assert "--api=kruise-agents" in named.rerun.command(named.jobs[0])


@pytest.mark.parametrize("api", ["agent-sandbox", "kruise-agents"])
def test_the_name_of_a_kind_that_two_apis_have_means_the_scenarios_own(api):
    kinds = ServedKinds(ADAPTERS[api], crds_for(DEFAULT_APIS))
    assert kinds.find(named_kind("Sandbox")) == ADAPTERS[api].nouns["sandbox"]
    assert kinds.find(named_kind("Sandbox", "agents.x-k8s.io/v1beta1")).group == "agents.x-k8s.io"


def test_plurals():
    nouns = ["sandbox", "network policy", "key", "class", "claim"]
    assert list(map(plural, nouns)) == ["sandboxes", "network policies", "keys", "classes", "claims"]
