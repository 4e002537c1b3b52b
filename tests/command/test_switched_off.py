"""A controller that was started without a part of its API gets a hint, and no verdict on that part."""

import sys

import pytest

# The reference, with the informers of the extensions left unstarted.
SANDBOXES_ONLY = """
from sandbox_conformance.bundled.reference_controller import main
from sandbox_conformance.bundled.reference_controller.runtime import informer

watch = informer.Informer.run

async def run(self):
    if self.kind.resource.plural in ("sandboxclaims", "sandboxwarmpools", "sandboxtemplates"):
        return self.synced.set()
    await watch(self)

informer.Informer.run = run
main.main()
"""


@pytest.fixture
def run(shell):
    shell.write("half.py", SANDBOXES_ONLY)
    shell.write("c.yaml", "timingScale: 0.3\napi: agent-sandbox")
    command = f"{sys.executable} half.py --kubeconfig={{kubeconfig}}"
    return lambda *options: shell.run("run", "--config=c.yaml", f"--controller={command}", *options)


def test_the_run_is_undecided_and_names_the_flag(shell, run):
    code, output = run()
    assert (code, shell.report()["result"]) == (3, "undecided"), output
    assert "only with --extensions" in output


def test_scenarios_of_the_part_that_it_has_are_judged(shell, run):
    code, output = run("--only=as-watch-expired")
    assert (code, shell.report()["result"]) == (0, "partial"), output
