"""The command as a user meets it: in a process of its own, in an empty folder."""

import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

from sandbox_conformance.cluster import find_binary

COMMAND = [sys.executable, "-m", "sandbox_conformance"]


class Shell:
    reference = f"{sys.executable} -m sandbox_conformance.bundled.reference_controller"

    def __init__(self, folder):
        self.folder = folder
        # Every process of a run has this in its environment, which is how leftovers are found.
        self.temp = folder / "temp"
        self.temp.mkdir()
        self.started = []

    def start(self, *arguments, program=COMMAND, **options):
        process = subprocess.Popen(
            [*program, *map(str, arguments)],
            cwd=self.folder,
            env={**os.environ, "TMPDIR": str(self.temp)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )
        self.started.append(process)
        return process

    def run(self, *arguments, **options):
        process = self.start(*arguments, **options)
        output = process.communicate(timeout=300)[0]
        assert "Traceback" not in output, output
        return process.returncode, output

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def feature(self, steps, tags=""):
        head = f"@api:opensandbox {tags}\nFeature: Mine\n  @id:mine\n  Scenario: Mine\n"
        return self.write("features/mine.feature", head + textwrap.dedent(steps))

    def report(self, out="conformance-report"):
        return json.loads((self.folder / out / "report.json").read_text())

    def read_until(self, process, text):
        seen = []
        for line in process.stdout:
            seen.append(line)
            if text in line:
                return line
        raise AssertionError(f"the output ended without {text!r}:\n{''.join(seen)}")

    def processes(self):
        if not Path("/proc/self/environ").exists():
            pytest.skip("needs /proc to find processes")
        found = {}
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                if str(self.temp).encode() in (entry / "environ").read_bytes():
                    found[int(entry.name)] = (entry / "cmdline").read_text().replace("\0", " ")
            except OSError:
                continue
        return found

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not (value := condition()) and time.monotonic() < deadline:
            time.sleep(0.05)
        return value

    def assert_no_process_left(self):
        assert self.wait_for(lambda: not self.processes()), self.processes()


@pytest.fixture(scope="session")
def make_shell():
    """For a fixture that outlives one test."""
    return Shell


@pytest.fixture
def shell(tmp_path):
    shell = Shell(tmp_path)
    yield shell
    for process in shell.started:
        process.kill()
        process.communicate()


@pytest.fixture
def binary():
    def find(name):
        if not (path := find_binary(name)):
            stop = pytest.fail if os.environ.get("SANDBOX_CONFORMANCE_REQUIRE_REAL") == "1" else pytest.skip
            stop(f"{name} is missing: run `sandbox-conformance setup`")
        return str(path)

    return find
