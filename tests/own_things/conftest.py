import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from sandbox_conformance.engine.catalog import load_catalog
from sandbox_conformance.engine.kind_check import check_against_kinds

collect_ignore = ["features"]  # some of them are to fail


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(textwrap.dedent(text).lstrip("\n"))
        return tmp_path / name

    return write


@pytest.fixture
def lint(write):
    """The steps begin at line 5."""

    def read(steps, api="opensandbox", crds=(), cluster="embedded"):
        head = f"@api:{api}\nFeature: F\n@id:x\nScenario: S\n"
        catalog = load_catalog([write("mine.feature", f'{head}{steps}\nThen sandbox "z" goes away\n')])
        check_against_kinds(catalog.scenarios, catalog.step_files, crds, cluster)
        return catalog.scenarios[0]

    return read


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """Each scenario's entry in the report, by its id."""

    def run(*arguments):
        out = tmp_path_factory.mktemp("report")
        command = [sys.executable, "-m", "sandbox_conformance", "run", *map(str, arguments), f"--out={out}"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
        assert done.returncode != 2, done.stderr
        return {each["id"]: each for each in json.loads((out / "report.json").read_text())["scenarios"]}

    return run


@pytest.fixture
def samples():
    if not (folder := os.environ.get("SANDBOX_CONFORMANCE_UPSTREAM")):
        pytest.skip("SANDBOX_CONFORMANCE_UPSTREAM does not name upstream's data")
    return Path(folder) / "samples"
