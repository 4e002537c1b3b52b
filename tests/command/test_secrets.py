"""No output holds a secret of a controller that tells all that it knows, and none loses an ordinary word."""

import json
import os
import re
import signal
import sys

import pytest

# It logs its secrets, and puts them on every pod, from where they reach the requests and the history.
TELLTALE = """
import json, os, runpy, sys
from sandbox_conformance.bundled.reference_controller.runtime.api import Api

told = {name: os.environ[name] for name in ("QUOTED", "SCOPED", "DATABASE", "SWITCH", "UNIT")}
told["flags"] = " ".join(sys.argv[1:])
told["bearer"] = "Hush-" + json.load(open(os.environ["KUBECONFIG"]))["users"][0]["user"]["token"]
print(json.dumps(told), told, *told.values(), told["DATABASE"].split(":")[2].split("@")[0], flush=True)
create = Api.create

async def create_and_tell(self, resource, body):
    if resource.plural == "pods":
        body["metadata"]["annotations"] = {"told": json.dumps(told), told["flags"].split()[-1]: "", **told}
    return await create(self, resource, body)

Api.create = create_and_tell
if "--give-up" in sys.argv:
    sys.exit(1)
sys.argv[1:] = ["ignores-eviction", "--kubeconfig=" + os.environ["KUBECONFIG"]]
runpy.run_module("sandbox_conformance.bundled.reference_controller.mutants", run_name="__main__")
"""
CONFIG = {
    "api": "opensandbox",
    "timingScale": 0.3,
    "implementation": {"name": "telltale", "url": "https://me:Hush1-in-a-link@example.com/telltale"},
    "env": {
        "QUOTED": 'Hush2 "quoted" \\ é Hush3',
        "SCOPED": "Hush4-{namespace}",
        "DATABASE": "postgres://me:Hush5-in-a-url@db/pods",
        "SWITCH": "true",
        "UNIT": "pool",
    },
}
FLAGS = "--token=Hush6-in-a-flag --password Hush7-after-a-flag"


@pytest.fixture
def options(shell):
    shell.write("telltale.py", TELLTALE)
    shell.write("c.yaml", json.dumps(CONFIG))
    return lambda more="": ["--config=c.yaml", f"--controller={sys.executable} telltale.py {more} {FLAGS}"]


def outputs(shell, terminal):
    """By name, once they are shown to hold no secret."""
    files = (path for path in shell.folder.glob("conformance-*/**/*") if path.is_file())
    texts = {"terminal": terminal, **{path.name: path.read_text() for path in files}}
    for name, text in texts.items():
        assert not re.search(r"Hush\d|Hush-(?!\\?\[redacted)", text), name
    return texts


def test_a_failing_run(shell, options):
    shell.feature("Given a pool with 1 ready pod\nThen the pool has 2 pods")
    code, terminal = shell.run("run", "features", *options())
    assert code == 1, terminal
    texts = outputs(shell, terminal)
    for name in ("terminal", "report.json", "report.html", "junit.xml"):
        assert "--token=[redacted] --password" in texts[name], name
    assert "the pool has 2 pods" in texts["summary.md"]
    for name in ("controller.log", "requests.jsonl", "history.jsonl"):
        assert "[redacted]" in texts[name], name
    assert '"SWITCH": "true", "UNIT": "pool"' in texts["controller.log"]
    assert any(name.endswith("-attachment.txt") for name in texts)


def test_a_controller_that_never_starts(shell, options):
    code, terminal = shell.run("run", "--only=pool-min", *options("--give-up"))
    assert code == 3, terminal
    assert '"QUOTED": "[redacted]"' in outputs(shell, terminal)["terminal"]


def test_a_command_that_cannot_be_found(shell):
    code, terminal = shell.run("run", "--controller=TOKEN=Hush1-before-it ./controller")
    assert (code, terminal) == (2, "--controller: the controller TOKEN=[redacted] cannot be found\n")


def test_an_exploration(shell, options):
    process = shell.start("explore", "--only=workload-pool", "--jobs=2", *options(), start_new_session=True)
    found = shell.read_until(process, "found:")
    os.killpg(process.pid, signal.SIGINT)
    texts = outputs(shell, found + process.communicate(timeout=60)[0])
    assert "--token=[redacted]" in texts["terminal"]
    assert "[redacted]" in texts["history.jsonl"]
    assert "https://me:[redacted]@example.com" in texts["explore.json"]
