"""The suite beside its first release, on the same work and in the same run."""

import argparse
import contextlib
import functools
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .commands import plans_a_minute
from .measuring import measured

RELEASE = "48419c5"
_CHECKOUT = Path(__file__).parents[1]
_FOLDER = _CHECKOUT / ".venv" / RELEASE


def one_verdict(options: argparse.Namespace) -> Iterator[str]:
    arguments = ("run", "--only=pool-min")
    pairs = [
        (measured(*arguments, command=_command()).seconds, measured(*arguments).seconds) for _ in range(9)
    ]
    then, now = map(statistics.median, zip(*pairs, strict=True))
    yield f"command to verdict: {now:.2f} s, against {then:.2f} s at {RELEASE} ({now / then:.2f} of it)"


def opensandbox(options: argparse.Namespace) -> Iterator[str]:
    if not options.opensandbox:
        yield "upstream OpenSandbox: not measured without --opensandbox"
        return
    with _released_config("opensandbox", options.opensandbox) as config:
        then = measured("run", config, command=_command(), must_pass=False)
        before = {entry["id"]: entry["outcome"] for entry in then.report["scenarios"]}
        now = measured("run", config, *(f"--only={name}" for name in before), must_pass=False)
    yield f"upstream OpenSandbox, the {len(before)} scenarios of {RELEASE}: {now}"
    yield f"  against {then} at {RELEASE} ({now.seconds / then.seconds:.2f} of its time)"
    yield f"  the longest scenario: {max(entry['seconds'] for entry in now.report['scenarios']):.1f} s"
    after = {entry["id"]: entry["outcome"] for entry in now.report["scenarios"]}
    changes = [
        f"{name} from {before.get(name)} to {after.get(name)}"
        for name in before | after
        if before.get(name) != after.get(name)
    ]
    yield f"  outcomes that differ: {', '.join(changes) or 'none'}"


def agent_sandbox(options: argparse.Namespace) -> Iterator[str]:
    if not options.agent_sandbox:
        yield "explore on upstream agent-sandbox: not measured without --agent-sandbox"
        return
    with _released_config("agent-sandbox", options.agent_sandbox) as config:
        then, old_run = plans_a_minute(config, "--mode=sweep", command=_command())
        now, run = plans_a_minute(config, "--kind=faults")
    yield f"explore on upstream agent-sandbox: {now:.0f} fault plans a minute ({run})"
    yield f"  against {then:.0f} ({old_run}) at {RELEASE} ({now / then:.2f} times as many)"


@functools.cache
def _command() -> list[str]:
    """Installs the release from the checkout's own history."""
    if not (_FOLDER / "Makefile").exists():
        _FOLDER.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=_CHECKOUT)
        subprocess.run(["tar", "-x"], input=archive, cwd=_FOLDER, check=True)
    subprocess.run(["make", "--silent", "install"], cwd=_FOLDER, check=True)
    return [str(_FOLDER / ".venv/bin/sandbox-conformance")]


@contextlib.contextmanager
def _released_config(api: str, upstream: Path) -> Iterator[str]:
    """The option for the release's own example config, which both suites read. Its paths are relative."""
    _command()
    with tempfile.NamedTemporaryFile(dir=upstream, suffix=".yaml", buffering=0) as file:
        file.write((_FOLDER / f"examples/{api}.yaml").read_bytes())
        yield f"--config={file.name}"
