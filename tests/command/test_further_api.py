"""An API from another package: examples/toy-api, found through its entry point as if it were installed."""

import html
import json
import re
import shutil
import sys

import pytest

from sandbox_conformance.bundled import ROOT

PYTEST = [sys.executable, "-m", "pytest", "-p", "sandbox_conformance.plugin", "--strict-markers"]
TOY_CONTROLLER = f"{sys.executable} -m toy_api.controller --kubeconfig={{kubeconfig}}"


class Site:
    def __init__(self, folder):
        self.folder = folder
        shutil.copytree(ROOT / "examples/toy-api/toy_api", folder / "toy_api")
        self.register("toy_api", "toy = toy_api.adapter:TOY")

    def register(self, package, entry):
        info = self.folder / f"{package}-1.dist-info"
        info.mkdir(exist_ok=True)
        (info / "METADATA").write_text(f"Name: {package}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[sandbox_conformance.apis]\n{entry}\n")

    def edit(self, name, old, new):
        path = self.folder / "toy_api" / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    return Site(tmp_path / "site")


def outcomes(shell):
    return {entry["id"]: entry["outcome"] for entry in shell.report()["scenarios"]}


def test_it_gets_every_shared_scenario_in_its_own_nouns(shell):
    files = (ROOT / "features/shared").glob("*.feature")
    shared = {f"toy-{name}" for file in files for name in re.findall(r"@id:(\S+)", file.read_text())}
    listed = json.loads(shell.run("list", "--api=toy", "--json")[1])
    assert {each["id"].partition(".")[0] for each in listed} == {*shared, "toy-new-image"}
    assert shell.run("spec", "--api=toy")[0] == 0
    page = html.unescape((shell.folder / "conformance-spec/index.html").read_text())
    for text in ("8 tickets are created at once", "A pod never has two holders", "grants-one-pod-twice"):
        assert text in page
    assert "<holder>" not in page


@pytest.mark.parametrize(
    ("mutant", "scenario", "where"),
    [
        ("grants-one-pod-twice", "toy-restart-keeps-pods", "one-holder"),
        ("never-refills", "toy-pool-refills", "the pool has 2 spare pods"),
    ],
)
def test_the_shared_promises_catch_its_bugs(shell, mutant, scenario, where):
    shell.write("quick.yaml", "timingScale: 0.4")
    code, _ = shell.run("run", "--api=toy", f"--mutant={mutant}", f"--only={scenario}", "--config=quick.yaml")
    [entry] = shell.report()["scenarios"]
    assert (code, entry["failure"]["where"]) == (1, where)
    assert entry["rerun"].endswith(f" --api=toy --mutant={mutant} --only={scenario}")


def test_a_holder_that_the_controller_deletes_is_missed(shell, site):
    deletion = (
        "        for ticket in self.all(TICKETS):\n"
        "            if ticket.get('status', {}).get('ready'):\n"
        "                self.request('DELETE', path(TICKETS, ticket))\n"
    )
    site.edit("controller.py", "        while self.stirred", deletion + "        while self.stirred")
    shell.write("quick.yaml", "timingScale: 0.4")
    assert shell.run("run", "--api=toy", "--only=toy-restart-keeps-pods", "--config=quick.yaml")[0] == 1
    assert 'ticket "a" has lost' in shell.report()["scenarios"][0]["message"]


def test_its_config_key_reaches_its_steps_and_is_unknown_to_other_apis(shell, site):
    site.edit("steps.py", "images == {", 'images == {"mine:7"} == {')
    shell.write("c.yaml", json.dumps({"api": "toy", "otherImage": "mine:7", "command": TOY_CONTROLLER}))
    assert shell.run("run", "--config=c.yaml", "--only=toy-new-image")[0] == 0
    assert shell.report()["reference"] is True
    code, output = shell.run("run", "--config=c.yaml", "--api=opensandbox")
    assert code == 2 and "c.yaml: unknown key 'otherImage'" in output
    shell.write("c.yaml", "api: toy\ncommand: sh\notherImage: 7")
    assert shell.run("run", "--config=c.yaml") == (2, "c.yaml: otherImage: must be of type string\n")


def test_init_writes_its_keys(shell):
    assert shell.run("init", "--api=toy")[0] == 0
    assert '# otherImage: "toy.invalid/pod:2"' in (shell.folder / "sandbox-conformance.yaml").read_text()
    schema = json.loads((shell.folder / "sandbox-conformance.schema.json").read_text())
    assert {"otherImage", "identityLabelPatch"} <= schema["properties"].keys()


def test_a_run_without_api_does_not_even_import_it(shell, site):
    site.edit("adapter.py", "TOY = Toy()", "raise SystemExit(0)")
    site.register("usurper", "opensandbox = toy_api.adapter:TOY")
    site.register("mistyped", "other = not-a-module:TOY")
    command = f"--controller={shell.reference} --kubeconfig={{kubeconfig}}"
    assert shell.run("run", command, "--only=watch-cut", "--only=as-watch-cut")[0] == 0
    assert outcomes(shell) == {"watch-cut": "passed", "as-watch-cut": "passed"}


def test_own_scenarios_for_it_need_no_api_option_and_mix_with_others(shell):
    text = (
        "@api:%s\nFeature: F\n@id:%s\nScenario: S\n"
        "When a pool is created\n| spares | 1 |\nThen the pool has 1 spare pod\n"
    )
    shell.write("mine/a.feature", text % ("toy", "a"))
    shell.write("mine/b.feature", text % ("opensandbox", "b"))
    assert shell.run("run", "mine")[0] == 0
    assert outcomes(shell) == {"a": "passed", "b": "passed"}


@pytest.mark.parametrize(("call", "options"), [('"toy"', []), ("", ["--api=toy"])])
def test_plain_pytest_plays_it(shell, call, options):
    head = "from sandbox_conformance.plugin import bundled_scenarios"
    shell.write("test_it.py", f"{head}\nbundled_scenarios({call})")
    code, output = shell.run("test_it.py", *options, "-m", "toy and resilience", "-k", "cut", program=PYTEST)
    assert (code, outcomes(shell)) == (0, {"toy-watch-cut": "passed"}), output


def test_without_a_reference_it_asks_for_a_controller(shell, site):
    site.edit("adapter.py", "    reference = ", "    _ = ")
    assert shell.run("run", "--api=toy") == (
        2,
        "toy has no reference controller; name a controller with --controller\n",
    )


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("adapter.py", "TOY = Toy()", "import missing", "ModuleNotFoundError: No module named 'missing'"),
        ("adapter.py", "TOY = Toy()", "TOY = Toy", "must name an instance"),
        ("adapter.py", "def keeping", "def keeps", "abstract method"),
        ("adapter.py", "    roles = ", "    parts = ", "does not set `roles`"),
        ("adapter.py", 'name = "toy"', 'name = "game"', "must be that of its entry point"),
        ("adapter.py", '"pool": RACKS', '"rack": RACKS', "`nouns` lacks 'pool'"),
        ("adapter.py", "update ticket status", "update status", "the nearest is"),
        ("adapter.py", '"otherImage"', '"command"', "'command' is the suite's own"),
        ("adapter.py", 'with_name("features")', 'with_name("feature")', "feature does not exist"),
        ("adapter.py", "    required = ", "    features = {}\n    required = ", "begin it with **SHARED"),
        (
            "adapter.py",
            "    required = ",
            '    promised = ["stale"]\n    required = ',
            "shared scenario 'stale'",
        ),
        (
            "adapter.py",
            "    required = ",
            '    behaviours_in_core = {"rebinding": "toy-a"}\n    required = ',
            "behaviour 'rebinding'",
        ),
        ("adapter.py", '"toy_api.steps",', '"toy_api.words",', "the vocabulary of toy (toy_api.words)"),
        ("adapter.py", '"toy_api.controller"', '"toys.controller"', "toys.controller, cannot be found"),
        ("fixtures/manifests.yaml", "kind: Rack", "kind: Shelf", "manifests.yaml: it has no Rack"),
        (
            "fixtures/manifests.yaml",
            "kind: Rack",
            "sort: Rack",
            "manifests.yaml: each document needs a `kind`",
        ),
    ],
)
def test_a_faulty_adapter_is_named_with_the_cause(shell, site, file, old, new, cause):
    site.edit(file, old, new)
    code, output = shell.run("run", "--api=toy")
    assert code == 2 and "toy" in output and cause in output, output


def test_two_packages_cannot_give_one_name(shell, site):
    site.register("rival", "toy = rival:TOY")
    code, output = shell.run("list", "--api=toy")
    assert code == 2 and "rival:TOY" in output and "several packages" in output


def test_it_gets_a_load_with_figures_and_a_plot(shell):
    code, output = shell.run("run", "--api=toy", "--feature=load", "--load=nodes=4,pool=6,rate=10,seconds=1")
    [entry] = shell.report()["scenarios"]
    load = entry["load"]
    # The tests run side by side, so the machine may be the limit.
    assert (code, entry["outcome"]) == ((3, "inconclusive") if "limitedBy" in load else (0, "passed"))
    assert [step["status"] for step in entry["steps"]] == ["passed"] * 3
    assert (load["nodes"], load["claims"], load["writes"]["create pods"]) == (4, 10, 10)
    assert len(entry["measurements"]["lag from claim to Ready"]["samples"]) == 10
    page = (shell.folder / "conformance-report/report.html").read_text()
    assert 'class="histogram"' in page and "nodes=4,pool=6,rate=10,seconds=1" in page
    assert "10 claims offered at" in page and "10 claims offered at" in output
