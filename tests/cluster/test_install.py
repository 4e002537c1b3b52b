"""`setup`, with a script in the place of Go so that nothing is downloaded."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sandbox_conformance.cluster import find_binary, install
from sandbox_conformance.cluster.binaries import CONDA_PACKAGES
from sandbox_conformance.errors import SuiteError


def write_program(path, body=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\nPATH={os.defpath}\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def go_ends_with(monkeypatch, tmp_path):
    """All but KWOK is on PATH, with a Go that writes the program and then runs the given shell code."""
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
