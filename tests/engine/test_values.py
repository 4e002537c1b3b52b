"""`lint` refuses a value that can never occur."""

import ast
from pathlib import Path

import pytest

from sandbox_conformance.bundled import steps
from sandbox_conformance.engine.catalog import load_catalog
from sandbox_conformance.errors import UsageError

LAST = 'Then sandbox "z" goes away'


@pytest.fixture
def lint(tmp_path):
    def read(api, text):
        path = tmp_path / "mine.feature"
        path.write_text(f"@api:{api}\nFeature: F\n@id:x\nScenario: S\n{text}\n{LAST}\n", encoding="utf-8")
        return load_catalog([path])

    return read


@pytest.mark.parametrize(
    ("api", "text", "why"),
    [
        ("opensandbox", 'Then sandbox "a" never holds fewer than -2 pods', "-2 cannot occur"),
        ("opensandbox", 'Then sandbox "a" never holds fewer than 0 pods', "cannot fail"),
        ("opensandbox", "Then never fewer than 0 pods are ready", "cannot fail"),
        ("opensandbox", "Then all 0 sandboxes report ready", "about nothing"),
        ("opensandbox", "Then the pool has 3 to 1 idle pods", "no number is from 3 to 1"),
        ("opensandbox", 'Then sandbox "My_Box" is never deleted', "no object can have the name 'My_Box'"),
        ("opensandbox", 'Then any pod of sandbox "other/-" goes away', "no object can have the name"),
        ("opensandbox", 'Given "a" stands for a name of 254 characters', "no more than 253"),
        ("opensandbox", 'Given "abc" stands for a name of 2 characters', "does not fit"),
        ("opensandbox", "When a pool is created\n| size | some |", "'some' cannot occur"),
        ("opensandbox", "When a pool is created\n| scale budget | half% |", "'half' cannot occur"),
        ("opensandbox", "When a pool is created\n| recycle | delete |", "Delete, Restart or Noop"),
        ("opensandbox", "When a pool is created\n| identity labels | off |", "write 'on'"),
        ("opensandbox", 'When sandbox "a" asks for 1 pod\n| expires | soon |', "'in N seconds'"),
        ("opensandbox", 'When sandbox "a" asks for 1 task\n| policy | Keep |', "Retain or Release"),
        ("opensandbox", 'When sandbox "a" asks any pool for 1 pod\n| label | red |', "key=value"),
        ("opensandbox", 'Then sandbox "a" reports\n| phase | Succeeded |', "'Succeeded' cannot occur"),
        ("opensandbox", "Then the pool reports\n| total | 02 |", "whole number"),
        ("opensandbox", "Then the containers of that pod are\n| main | new |", "restarted or untouched"),
        ("agent-sandbox", 'Then claim "a" never reports\n| Finished | yes |', "True, False or Unknown"),
        ("agent-sandbox", 'Then claim "a" never reports\n| Ready |  |', "True, False or Unknown"),
        ("agent-sandbox", 'Then claim "a" never reports\n| reason | ClaimExpird |', "mean 'ClaimExpired'"),
        ("agent-sandbox", 'Then claim "a" never reports\n| reason | expired |', "did you mean"),
        ("agent-sandbox", 'Then claim "a" never reports\n| reason | Claim Expired |', "one word"),
        ("agent-sandbox", 'Then claim "a" never reports\n| ready replicas | 1 |', "no SandboxClaim reports"),
        ("agent-sandbox", 'Then sandbox "a" never reports\n| replicas | 1 |', "no Sandbox reports"),
        ("agent-sandbox", 'Then claim "a" never reports\n| Finished reason | ClaimExpired |', "or PodFailed"),
        ("agent-sandbox", "Then the pool never reports\n| Ready | True |", "no SandboxWarmPool reports"),
        ("agent-sandbox", 'Then sandbox "a" never reports\n| node | d |', "a, b, c or none"),
        ("agent-sandbox", 'Then sandbox "a" never reports\n| addresses | some |', "address"),
        ("agent-sandbox", 'Then the pod of sandbox "a" has\n| labels | a b- |', "cannot be a key"),
        (
            "agent-sandbox",
            "Then the network policy of the template allows\n| no egress to | web |",
            "network",
        ),
        ("agent-sandbox", 'When sandbox "a" is created\n| mode | Paused |', "Running or Suspended"),
        ("agent-sandbox", "When a pool is created\n| replicas | -1 |", "whole number"),
        ("agent-sandbox", "When new pods start on node z", "a, b or c"),
        ("agent-sandbox", "When that pod is asleep on node a", "'asleep' cannot occur"),
    ],
)
def test_it_is_refused_with_its_line(lint, api, text, why):
    with pytest.raises(UsageError, match=r"mine\.feature:5: ") as refusal:
        lint(api, text)
    assert why in str(refusal.value)


@pytest.mark.parametrize(
    ("api", "text"),
    [
        ("opensandbox", 'When task "a-0" exits with -9'),
        ("opensandbox", "When a pool is created\n| buffer | 3 to 1 |"),
        ("agent-sandbox", 'Then claim "a" never reports\n| reason | OurOwnQuota |'),
        (
            "agent-sandbox",
            'Given "The One" stands for the sandbox of claim "a"\nThen sandbox "The One" goes away',
        ),
    ],
)
def test_an_odd_value_that_can_occur_is_kept(lint, api, text):
    assert lint(api, text).scenarios


def test_no_bundled_step_reaches_into_the_engine():
    files = [file for folder in steps.__path__ for file in Path(folder).rglob("*.py")]
    used = {
        node.attr for file in files for node in ast.walk(ast.parse(file.read_text())) if hasattr(node, "attr")
    }
    assert "judge" in used
    assert used.isdisjoint({"rig", "expect", "pacing", "eventually"})
    assert not [name for name in used if name.startswith("_")]
