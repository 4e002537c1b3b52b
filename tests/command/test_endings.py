"""However a run ends, it keeps what finished, claims no more than it saw, and leaves no process."""

import os
import signal
from pathlib import Path

import pytest

QUICK_THEN_ENDLESS = """
When direct sandbox "a" asks for 1 pod
Then sandbox "a" has 1 pod
@id:endless
Scenario: Endless
Then time stands still
"""
STEPS = """
import os, time
from pathlib import Path
from sandbox_conformance.authoring import Steps

@Steps().then("time stands still")
def wait(world):
    Path("waiting").write_text(str(os.getpid()))
    time.sleep(600)
"""
LONG_WAIT = """When direct sandbox "a" asks for 1 pod
| expires | in 600 seconds |
Then sandbox "a" is deleted within 5 seconds of its expiry time"""


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


@pytest.fixture
def stuck(shell):
    """Starts a run that never ends. Its workers are xdist's if it has steps of its own, and else forks."""

    def in_own_step():
        waiting = shell.folder / "waiting"
        return waiting.exists() and waiting.read_text()

    def with_a_controller():
        controllers = [pid for pid, command in shell.processes().items() if "--api=opensandbox" in command]
        return len(controllers) == 1 and parent_of(parent_of(controllers[0]))  # its keeper is between

    def start(*options, workers="forks"):
        if workers == "xdist":
            shell.feature(QUICK_THEN_ENDLESS)
            shell.write("features/steps.py", STEPS)
        else:
            shell.feature(QUICK_THEN_ENDLESS.replace("Then time stands still", LONG_WAIT))
        process = shell.start("run", "features", "--jobs=2", *options, start_new_session=True)
        shell.read_until(process, "passed")
        worker = shell.wait_for(in_own_step if workers == "xdist" else with_a_controller)
        assert shell.wait_for((shell.folder / "conformance-report" / "report.json").exists)
        return process, int(worker)

    return start


@pytest.mark.parametrize(
    ("cluster", "workers"), [("embedded", "forks"), ("embedded", "xdist"), ("kwok", "forks")]
)
@pytest.mark.parametrize("ending", ["ctrl-c", "SIGTERM", "SIGKILL"])
def test_an_interrupted_run(shell, stuck, binary, cluster, workers, ending):
    if cluster == "kwok":
        binary("kwok")
    process, _ = stuck(f"--cluster={cluster}", workers=workers)
    if ending == "ctrl-c":
        os.killpg(process.pid, signal.SIGINT)
    else:
        process.send_signal(getattr(signal, ending))
    output = process.communicate(timeout=60)[0]
    report = shell.report()
    assert (report["result"], report["complete"]) == ("undecided", False)
    assert [entry["outcome"] for entry in report["scenarios"]] == ["passed", "error"]
    shell.assert_no_process_left()
    if ending != "SIGKILL":
        assert process.returncode == 3, output
        assert "Traceback" not in output
        assert not list(shell.temp.iterdir())


@pytest.mark.parametrize("workers", ["forks", "xdist"])
def test_a_lost_worker_gives_no_judgement(shell, stuck, workers):
    process, worker = stuck(workers=workers)
    os.kill(worker, signal.SIGKILL)
    output = process.communicate(timeout=60)[0]
    assert process.returncode == 3, output
    assert shell.report()["result"] == "undecided"
    assert "a worker was lost during endless" in shell.report()["message"]
    shell.assert_no_process_left()


def test_two_runs_at_once_keep_their_own_reports(shell, stuck):
    stuck()
    assert shell.run("run", "--only=pool-min")[0] == 0
    assert shell.report("conformance-report-2")["scenarios"][0]["id"] == "pool-min"
    code, output = shell.run("run", "--only=pool-min", "--out=conformance-report")
    assert code == 2
    assert "another run is writing here" in output


def test_a_run_destroys_no_file_that_it_did_not_write(shell):
    mine = shell.write("out/report.json", "mine")
    code, output = shell.run("run", "--only=pool-min", "--out=out")
    assert (code, mine.read_text()) == (2, "mine")
    assert "out/report.json: this file was not written by a run" in output

    mine = mine.rename(shell.write("out/allure-results/notes.txt", ""))
    for _ in range(2):
        assert shell.run("run", "--only=pool-min", "--out=out")[0] == 0
    assert mine.read_text() == "mine"
    assert len(list(mine.parent.glob("*-result.json"))) == 1
