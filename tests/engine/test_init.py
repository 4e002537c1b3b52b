"""What `init` writes is fit for a first run."""

import re
from pathlib import Path

import pytest

from sandbox_conformance.apis import ADAPTERS
from sandbox_conformance.bundled import EXAMPLES, FIXTURES
from sandbox_conformance.cli import main
from sandbox_conformance.runs.config import load_config
from sandbox_conformance.runs.implementation import users_command

CONFIG = Path("ci/c.yaml")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CONFIG.parent.mkdir()
    Path("my manager").touch(0o755)


def init(*options):
    assert main(["init", str(CONFIG), *options]) == 0
    return load_config(CONFIG)


@pytest.mark.parametrize("api", ["opensandbox", "agent-sandbox", "kruise-agents"])
def test_a_program_alone_gets_the_flags_of_the_api_that_the_crds_cover(api, capsys):
    config = init("--controller='./my manager'", f"--crds={FIXTURES / api / 'crds'}")
    program, *flags = users_command(None, config).argv
    assert (config.api, Path(program).resolve()) == (api, Path("my manager").resolve())
    assert flags == ["--kubeconfig={kubeconfig}", *ADAPTERS[api].launch_flags]
    assert config.env == ADAPTERS[api].launch_env
    assert config.env.items() <= load_config(EXAMPLES / f"{api}.yaml").env.items()
    assert set(flags) <= set(load_config(EXAMPLES / f"{api}.yaml").command)
    assert str(EXAMPLES / f"{api}.yaml") in capsys.readouterr().out


def test_a_whole_command_is_kept_and_told_what_it_lacks(capsys):
    assert init("--controller=manager -metrics-bind-address 0").command == "manager -metrics-bind-address 0"
    assert "also needs: --health-probe-bind-address=0 --snapshot-registry=" in capsys.readouterr().out


def test_the_reference_gets_none_of_upstreams_flags():
    program = "sandbox-reference-controller"
    assert init(f"--controller={program}").command == f"{program} --kubeconfig={{kubeconfig}}"


def test_crds_that_a_run_would_refuse_are_pointed_out(capsys):
    assert init("--crds=ci").crds == Path("ci")
    assert "A run would refuse these CRDs: ci: no CustomResourceDefinition" in capsys.readouterr().out


def test_the_commented_keys_load_once_they_are_uncommented():
    init()
    CONFIG.write_text(re.sub(r"(?m)^# (?=template:|featurePaths:|features:|  gpu)", "", CONFIG.read_text()))
    Path("ci/conformance/features").mkdir(parents=True)
    Path("ci/conformance/features/a.feature").touch()
    config = load_config(CONFIG)
    assert (config.template.name, list(config.features)) == ("pool.yaml", ["gpu-pools"])
    assert config.feature_paths == [Path("ci/conformance/features").resolve()]
