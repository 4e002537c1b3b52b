"""A run that cannot start, or cannot write, says why in a line and leaves nothing green behind."""

import errno
import os
import signal
from pathlib import Path

import pytest

from sandbox_conformance.cli import main
from sandbox_conformance.reports.folder import OutputFolder, file_name

POOL = "Given a pool with 1 ready pod\nThen the pool has 1 idle pod\n"
FILLS_THE_DISK = f"""
import sys
from sandbox_conformance.authoring import Steps

def refuse(event, arguments):
    if event == "open" and "%s" in str(arguments[0]) and "w" in (arguments[1] or ""):
        raise OSError({errno.ENOSPC}, "No space left on device")

sys.addaudithook(refuse)
"""
SLOW_IN_A_WORKER = """
import os, sys, time
from pathlib import Path

def dawdle():
    if not Path("starting").exists():
        Path("starting").touch()
        while not Path("interrupted").exists():
            time.sleep(0.02)

if sys.argv == ["-c"] and "exec(eval" in sys.orig_argv[-1]:
    dawdle()
elif sys.argv[:2] == ["-m", "run"]:
    os.register_at_fork(after_in_child=dawdle)
"""


@pytest.fixture
def earlier(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def leave(out):
        with OutputFolder.open(out, out) as folder:
            for name in ("junit.xml", "badge.svg", "allure-results/1-result.json"):
                folder.write(name, "green")
        (out / "notes.txt").write_text("mine")
        return out

    return leave


def shown(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))


def exit_code(*arguments):
    try:
        return main(arguments)
    except SystemExit as stop:
        return stop.code


@pytest.mark.parametrize("fault", ["--jobs=0", "--no-such-flag", "gone.feature", "--config=gone.yaml"])
@pytest.mark.parametrize("out", [[], ["--out", "there"]])
def test_bad_usage_takes_the_last_verdict_away(earlier, fault, out):
    folder = earlier(Path(out[1] if out else "conformance-report"))
    assert (exit_code("run", fault, *out), shown(folder)) == (2, ["notes.txt"])


def test_help_and_a_run_that_is_going_keep_their_files(earlier):
    out = earlier(Path("conformance-report"))
    assert (exit_code("run", "--help"), "junit.xml" in shown(out)) == (0, True)
    with OutputFolder.open(out, out) as folder:
        folder.write("report.json", "")
        assert (exit_code("run", "--jobs=0"), shown(out)) == (2, ["notes.txt", "report.json"])


@pytest.mark.parametrize("refused", ["report.json", "badge.svg", "-result.json"])
def test_a_full_disk_gives_no_judgement(shell, refused):
    shell.feature(POOL)
    shell.write("features/steps.py", FILLS_THE_DISK % refused)
    code, output = shell.run("run", "features")
    assert (code, shown(shell.folder / "conformance-report")) == (3, []), output
    assert ": No space left on device" in output and "INTERNALERROR" not in output


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_that_cannot_be_written(shell):
    result = shell.run("steps", preexec_fn=lambda: os.dup2(os.open("/dev/full", os.O_WRONLY), 1))
    assert result == (3, "No space left on device; the command could not finish\n")


def test_an_id_may_be_longer_than_a_file_name(shell):
    shell.feature(f"{POOL.replace('1 idle', '2 idle')}Examples:\n| name |\n| {'沙箱' * 60} |")
    shell.write("quick.yaml", "timingScale: 0.3")
    assert shell.run("run", "features", "--config=quick.yaml")[0] == 1
    [entry] = shell.report()["scenarios"]
    assert entry["id"] == "mine." + "沙箱" * 60
    assert (shell.folder / "conformance-report" / entry["evidence"][0]).exists()
    assert file_name(entry["id"] + "a") != file_name(entry["id"] + "b")


@pytest.mark.parametrize("workers", ["forks", "xdist"])
def test_ctrl_c_while_workers_start(shell, monkeypatch, workers):
    shell.feature('When direct sandbox "a" asks for 1 pod\nThen sandbox "a" has 1 pod')
    if workers == "xdist":
        shell.write("features/steps.py", "")
    monkeypatch.setenv("PYTHONPATH", str(shell.write("site/sitecustomize.py", SLOW_IN_A_WORKER).parent))
    process = shell.start("run", "features", "--repeat=2", "--jobs=2", start_new_session=True)
    assert shell.wait_for((shell.folder / "starting").exists)
    os.killpg(process.pid, signal.SIGINT)
    shell.write("interrupted", "")
    output = process.communicate(timeout=60)[0]
    assert (process.returncode, shell.report()["message"]) == (3, "it was interrupted"), output
    assert "Traceback" not in output and "KeyboardInterrupt" not in output
    shell.assert_no_process_left()
