"""`setup`, with a script in the place of Go so that nothing is downloaded."""

import os
import platform
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sandbox_conformance.cluster import find_binary, install, provision
from sandbox_conformance.cluster.binaries import CONDA_PACKAGES
from sandbox_conformance.errors import SuiteError


def write_program(path, body=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\nPATH={os.defpath}\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def run_as(monkeypatch):
    def pretend(system, machine):
        monkeypatch.setattr(platform, "system", lambda: system)
        monkeypatch.setattr(platform, "machine", lambda: machine)

    return pretend


@pytest.fixture
def go_ends_with(monkeypatch, tmp_path, run_as):
    """All but KWOK is on PATH, with a Go that writes the program and then runs the given shell code."""
    run_as("Linux", "x86_64")
    monkeypatch.delenv("KUBEBUILDER_ASSETS", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in CONDA_PACKAGES:
        write_program(tmp_path / "bin" / name)
    version = '[ "$1" = version ] && exec echo go version go1.99.0'
    build = f'echo "$@" >> {tmp_path}/builds; mkdir -p "$GOBIN"; cp "$0" "$GOBIN/kwok"'
    return lambda ending: write_program(tmp_path / "bin" / "go", f"{version}\n{build}\n{ending}")


def test_concurrent_setups_build_the_missing_program_once(go_ends_with, tmp_path):
    go_ends_with("sleep 0.1")
    with ThreadPoolExecutor() as threads:
        first, second = threads.map(install, [print, print])
    assert first == second
    assert first["etcd"] == tmp_path / "bin" / "etcd"
    assert first["kwok"].is_relative_to(tmp_path / "cache")
    assert (tmp_path / "builds").read_text() == "install sigs.k8s.io/kwok/cmd/kwok@v0.8.0\n"


def test_a_killed_setup_installs_nothing_and_the_next_clears_up(go_ends_with, tmp_path):
    go_ends_with(f"kill -s KILL $(cat {tmp_path}/pid)")
    note = "import os, pathlib; pathlib.Path('pid').write_text(str(os.getpid()))"
    setup = f"{note}; import sandbox_conformance.cluster as c; c.install(print)"
    killed = subprocess.run([sys.executable, "-c", setup], cwd=tmp_path)
    assert killed.returncode == -9
    assert find_binary("kwok") is None
    go_ends_with("")
    assert install(print)["kwok"] == find_binary("kwok")
    assert sorted(path.name for path in tmp_path.glob("cache/*/*")) == ["kwok-v0.8.0", "setup.lock"]


def test_a_failed_build_shows_its_output(go_ends_with):
    go_ends_with("echo no space left; exit 1")
    with pytest.raises(SuiteError, match="no space left"):
        install(print)
    assert find_binary("kwok") is None


def test_without_rattler_the_remedy_is_named(go_ends_with, monkeypatch, tmp_path):
    (tmp_path / "bin" / "etcd").unlink()
    monkeypatch.setitem(sys.modules, "rattler", None)
    with pytest.raises(SuiteError, match="pip install py-rattler"):
        install(print)


def test_kubebuilder_assets_outrank_the_path(go_ends_with, monkeypatch, tmp_path):
    write_program(tmp_path / "assets" / "etcd")
    monkeypatch.setenv("KUBEBUILDER_ASSETS", str(tmp_path / "assets"))
    assert find_binary("etcd") == tmp_path / "assets" / "etcd"
    assert find_binary("kubectl") == tmp_path / "bin" / "kubectl"


def write_kwok(path, version):
    write_program(path, f"echo kwok version {version} go1.26.8")


def refusal_of_a_run():
    with pytest.raises(SuiteError) as refusal, provision("kwok", []):
        pass
    return str(refusal.value)


@pytest.mark.parametrize("version", ["v0.7.0", "unknown"])
def test_an_older_kwok_does_not_shadow_the_pinned_one(go_ends_with, tmp_path, version):
    go_ends_with("")
    write_kwok(tmp_path / "bin" / "kwok", version)
    assert f"{tmp_path}/bin/kwok is not KWOK v0.8.0 or later" in refusal_of_a_run()
    installed = install(print)["kwok"]
    assert installed.is_relative_to(tmp_path / "cache")
    assert find_binary("kwok") == installed


@pytest.mark.parametrize("version", ["v0.8.0", "v0.10.1"])
def test_a_kwok_that_is_new_enough_is_found_behind_an_older_one(go_ends_with, monkeypatch, tmp_path, version):
    write_kwok(tmp_path / "old" / "kwok", "v0.7.0")
    write_kwok(tmp_path / "bin" / "kwok", version)
    monkeypatch.setenv("PATH", str(tmp_path / "old"), prepend=os.pathsep)
    assert install(print)["kwok"] == tmp_path / "bin" / "kwok"


@pytest.mark.parametrize(
    ("system", "machine", "lack"),
    [
        ("Darwin", "arm64", "osx-arm64 of etcd 3.4.16,"),
        ("Darwin", "x86_64", "osx-64 of kube-apiserver 1.34.3 or kube-controller-manager 1.34.3,"),
        ("Linux", "aarch64", "linux-aarch64 of etcd 3.4.16 or kube-apiserver 1.34.3 or kube-controller-"),
    ],
)
def test_a_platform_without_a_build_is_told_before_any_work(
    go_ends_with, run_as, monkeypatch, tmp_path, system, machine, lack
):
    run_as(system, machine)
    monkeypatch.setitem(sys.modules, "rattler", None)
    for name in CONDA_PACKAGES:
        (tmp_path / "bin" / name).unlink()
    with pytest.raises(SuiteError) as refusal:
        install(pytest.fail)
    assert not (tmp_path / "cache").exists()
    for words in (lack, "KUBEBUILDER_ASSETS", "--cluster embedded"):
        assert words in str(refusal.value)
    assert refusal_of_a_run() == str(refusal.value)


def test_setup_does_the_rest_once_the_user_has_brought_what_has_no_build(go_ends_with, run_as, tmp_path):
    go_ends_with("")
    run_as("Linux", "aarch64")
    (tmp_path / "bin" / "kubectl").unlink()
    assert refusal_of_a_run().endswith("run `sandbox-conformance setup`")
    said = []
    assert list(install(said.append)) == ["etcd", "kube-apiserver", "kube-controller-manager", "kwok"]
    assert "kubectl" in said[0]


def test_a_failed_download_shows_its_cause_and_the_other_ways(go_ends_with, monkeypatch, tmp_path):
    (tmp_path / "bin" / "etcd").unlink()
    (tmp_path / "rattler.py").write_text("def __getattr__(name): raise LookupError('no candidates')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(SuiteError, match=r"(?s)no candidates.*--cluster embedded"):
        install(print)
