"""A guarded program takes all that it started with it, and nothing else."""

import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from sandbox_conformance import keeper
from sandbox_conformance.processes import GuardedProcess

ENV = {"PATH": os.defpath}
# It holds the output pipe, so the end of the output shows that it is gone.
WORKER = "sh -c 'echo up; exec sleep 120'"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")
WRAPPED = [
    pytest.param(f"{WORKER}; true", id="script"),
    pytest.param(f"for each in 1 2 3; do {WORKER}; done", id="script-that-starts-it-again"),
    pytest.param(f"trap '' TERM; kill -s TERM 0; {WORKER}; true", id="script-that-signals-its-group"),
    pytest.param(f"exec timeout 120 {WORKER}", id="timeout", marks=linux_only),
    pytest.param(f"setsid {WORKER}; true", id="setsid", marks=linux_only),
    pytest.param(f"(setsid timeout 120 {WORKER} &)", id="double-fork", marks=linux_only),
]


def start(script, **options):
    return GuardedProcess(["sh", "-c", script], env=ENV, output=subprocess.PIPE, **options)


def has_ended(output):
    os.set_blocking(output.fileno(), False)
    with output:
        return output.read() == b""


@pytest.mark.parametrize("script", WRAPPED)
def test_stop_ends_every_descendant(script):
    process = start(script)
    assert process.output.readline() == b"up\n"
    process.stop()
    assert has_ended(process.output) or sys.platform != "linux"


@pytest.mark.parametrize("script", WRAPPED)
def test_every_descendant_ends_when_the_suite_is_killed(script):
    suite = f"""
import sys
from sandbox_conformance.processes import GuardedProcess
process = GuardedProcess(["sh", "-c", {script!r}], env={ENV!r}, output=1)
sys.stdin.read()
"""
    with subprocess.Popen(
        [sys.executable, "-c", suite], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as run:
        assert run.stdout.readline() == b"up\n"
        run.kill()
        assert run.communicate(timeout=60)[0] == b""


def test_the_keeper_signals_no_process_but_its_own_child():
    stranger = GuardedProcess(["sleep", "120"], env=ENV, output=subprocess.DEVNULL)
    try:
        assert not keeper._end_child(stranger.pid)  # a grandchild of this process, and no child
        GuardedProcess(["true"], env=ENV, output=subprocess.DEVNULL).stop()
        assert stranger.poll() is None
    finally:
        stranger.stop()


def test_a_killed_keeper_takes_its_program_along():
    process = start(f"{WORKER}; true")
    process.output.readline()
    process.popen.send_signal(signal.SIGKILL)
    assert process.wait() == -signal.SIGKILL
    process.stop()
    with process.output:
        assert process.output.read() == b""


@pytest.mark.parametrize(("script", "code"), [("exit 4", 4), ("kill -s TERM $$", -signal.SIGTERM)])
def test_the_exit_code_is_the_programs(script, code):
    process = start(script)
    assert process.wait() == code
    process.stop()
    assert has_ended(process.output)
    assert process.poll() == code


@linux_only
def test_a_detached_descendant_has_an_exit_code_too(tmp_path):
    os.mkfifo(tmp_path / "go")
    process = start("(read _ < go; exit 5) &", cwd=tmp_path)
    assert (process.wait(), process.poll(descendants=True)) == (0, None)
    (tmp_path / "go").write_text("\n")
    while process.poll(descendants=True) is None:
        time.sleep(0.01)
    assert process.poll(descendants=True) == 5
    process.stop()
    assert has_ended(process.output)


def test_the_program_gets_its_environment_and_priority_and_no_blocked_signal():
    probe = (
        "import os, signal; print(os.environ['A'], os.nice(0), signal.pthread_sigmask(signal.SIG_BLOCK, ()))"
    )
    process = start(f"A=é exec {shlex.join([sys.executable, '-c', probe])}", niceness=3)
    with process.output:
        assert process.output.read().decode() == f"é {min(os.nice(0) + 3, 19)} set()\n"
    process.stop()


def test_a_grace_period_lets_it_clear_up():
    process = start(f"trap 'exit 7' TERM; {WORKER} & wait")
    with process.output:
        process.output.readline()
        process.stop(grace=60)
    assert process.poll() == 7


def test_a_program_that_cannot_start_raises():
    with pytest.raises(FileNotFoundError):
        GuardedProcess(["./nowhere"], env=ENV, output=subprocess.PIPE)


@linux_only
def test_a_program_under_timeout_is_frozen_and_gets_sigterm():
    worker = (
        "import signal, os; signal.signal(15, lambda *_: exit('bye')); print(os.getpid()); signal.pause()"
    )
    process = start(f"exec timeout 120 {sys.executable} -uc {shlex.quote(worker)}")
    stat = Path(f"/proc/{int(process.output.readline())}/stat")
    process.freeze()
    deadline = time.monotonic() + 30
    while ") T " not in stat.read_text():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    process.thaw()
    process.stop(grace=30)
    with process.output:
        assert process.output.read() == b"bye\n"
