"""Scenarios with manifests and fields, played on the reference."""

import shutil
from pathlib import Path

from sandbox_conformance.bundled import FIXTURES

FEATURES = Path(__file__).with_name("features")
OBSERVED = {
    "fails-wrong-value": 'in Pod a-1, spec.containers[0].image is "sandbox.invalid/main:1"',
    "fails-never": 'status.phase is "Pending"',
    "fails-goal": "pool-size: Pool kernels has 0 pods",
    "fails-beside-stranger": "pool-size: Pool kernels has 0 pods",
    "fails-secret": 'data is {"word": "[redacted]"}',
    "fails-absent": "in Pod a, spec.nodeName is",
}


def test_each_scenario_ends_as_its_id_says(run):
    entries = run(FEATURES)
    words = {"fails": "failed", "inconclusive": "inconclusive"}
    assert {name: each["outcome"] for name, each in entries.items()} == {
        name: words.get(name.partition("-")[0], "passed") for name in entries
    }
    for name, observed in OBSERVED.items():
        assert observed in entries[name]["failure"]["observed"]


def test_a_failure_names_the_fields_that_the_users_crd_pruned(run, tmp_path):
    crds = shutil.copytree(FIXTURES / "opensandbox/crds", tmp_path / "crds")
    text = (crds / "pools.yaml").read_text()
    (crds / "pools.yaml").write_text(text.replace("recycleStrategy:", "other:").replace("updated:", "more:"))
    [entry] = run("--only=release-noop", f"--crds={crds}").values()
    assert "the CRDs pruned spec.recycleStrategy of pools, status.updated of pools" in entry["message"]


def test_every_upstream_sample_can_be_applied(run, write, samples):
    rows = "".join(f"| {number} | {file} |\n" for number, file in enumerate(sorted(samples.glob("*.yaml"))))
    feature = write(
        "samples.feature",
        "@api:opensandbox\nFeature: F\n@id:sample\nScenario Outline: S\n"
        'When the manifest "<file>" is applied\nThen every object reaches its desired state\n'
        f"Examples:\n| number | file |\n{rows}",
    )
    assert [each["outcome"] for each in run(feature).values()] == ["passed"] * 5


def test_scenarios_that_touch_containers_pass_on_a_users_template(run, write):
    config = write("config.yaml", f"template: {FEATURES / 'pool.yaml'}\n")
    ids = "shard-patches rollout-replaces-idle-pods restart-blacklist choice-none-fits as-service"
    entries = run(f"--config={config}", *(f"--only={each}" for each in ids.split()))
    assert {name: each["outcome"] for name, each in entries.items()} == dict.fromkeys(ids.split(), "passed")
