"""How the real control plane starts, dies and is cleared away."""

import asyncio
import platform
import subprocess
import tempfile
from pathlib import Path

import pytest

from sandbox_conformance.cluster import provision
from sandbox_conformance.cluster.binaries import PROGRAMS
from sandbox_conformance.cluster.programs import Programs
from sandbox_conformance.cluster.waiting import poll
from sandbox_conformance.errors import SuiteError


def living_processes():
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    return {pid: parent for pid, parent, state in map(str.split, table.splitlines()) if state[0] != "Z"}


def test_no_process_outlives_a_killed_parent(real_binaries, start_serve, tmp_path):
    with start_serve("kwok", tmp_path / "kubeconfig") as process:
        children = {pid for pid, parent in living_processes().items() if parent == str(process.pid)}
        assert len(children) >= len(PROGRAMS)
        process.kill()

    async def all_gone():
        return children.isdisjoint(living_processes())

    asyncio.run(poll(all_gone, "a process is left", seconds=10))


def test_missing_programs_point_to_setup(monkeypatch, tmp_path):
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    for variable in ("PATH", "KUBEBUILDER_ASSETS", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    with (
        pytest.raises(SuiteError, match=r"cannot find etcd, .*`sandbox-conformance setup`"),
        provision("kwok", []),
    ):
        pass


def test_a_program_that_dies_is_named_with_its_last_words(monkeypatch, tmp_path):
    for name in PROGRAMS:
        work = "echo the disk is full; exit 3" if name == "etcd" else "exec sleep 600"
        (tmp_path / name).write_text(f'#!/bin/sh\n[ "$1" = --version ] && exec echo v1.2.3\n{work}\n')
        (tmp_path / name).chmod(0o755)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("KUBEBUILDER_ASSETS", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with (
        pytest.raises(SuiteError, match=r"(?s)etcd exited with code 3.*the disk is full"),
        provision("kwok", []),
    ):
        pass
    assert list(scratch.iterdir()) == []


def test_a_death_in_the_middle_of_a_run_ends_the_others(tmp_path):
    shell = Path("/bin/sh")
    pid_file = tmp_path / "pid"

    async def started():
        return pid_file.exists() and pid_file.read_text().endswith("\n")

    async def ended():
        return pid_file.read_text().strip() not in living_processes()

    with (
        pytest.raises(SuiteError, match="weak exited with code 1"),
        Programs({"sturdy": shell, "weak": shell}, tmp_path) as programs,
    ):
        programs.start("sturdy", "-c", "echo $$ > pid; exec sleep 600")
        asyncio.run(poll(started, "it has not started"))
        programs.start("weak", "-c", "exit 1")
        ended_by_itself = False
        asyncio.run(poll(ended, "it still runs", seconds=10))
        ended_by_itself = True
    assert ended_by_itself
