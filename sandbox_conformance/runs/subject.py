"""The controller that a run judges: how to start it, and how the report names it."""

import functools
import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..bundled import FIXTURES, ROOT
from ..engine.controller import Command
from ..engine.secrecy import blank, secrets_of
from ..errors import SuiteError, UsageError
from ..inputs import read_yaml
from .config import Config
from .options import Options

PROVING_PAIRS = FIXTURES / "proving-pairs.yaml"

_REFERENCE = "sandbox_conformance.bundled.reference_controller"
_SCRIPT = "sandbox-reference-controller"


@dataclass(frozen=True)
class Mutant:
    name: str
    api: str
    bug: str
    caught_by: Sequence[str]


@functools.cache
def proving_mutants() -> dict[str, list[str]]:
    """By scenario, the mutants that `mutants --proofs` plays."""
    listed: dict[str, list[str]] = read_yaml(PROVING_PAIRS)[0]
    return listed


def reference_command(
    api: str | None = None, mutant: str | None = None, flags: Sequence[str] = ()
) -> Command:
    module = [f"{_REFERENCE}.mutants", mutant] if mutant else [_REFERENCE]
    which = [f"--api={api}"] if api else []
    # From this folder, `-m` finds the very package that is running, installed or not.
    return Command([sys.executable, "-m", *module, "--kubeconfig={kubeconfig}", *which, *flags], cwd=_home())


@functools.cache
def mutants() -> dict[str, Mutant]:
    """Asked of the reference controller's own process: the machinery imports none of its code."""
    argv = [sys.executable, "-m", f"{_REFERENCE}.mutants", "--list"]
    listing = subprocess.run(argv, cwd=_home(), capture_output=True, text=True, check=False)
    if listing.returncode:
        raise SuiteError(f"cannot list the mutants:\n{listing.stderr}")
    return {entry["name"]: Mutant(**entry) for entry in json.loads(listing.stdout)}


def users_command(options: Options, config: Config) -> Command | None:
    """None stands for the reference controller."""
    from_config = options.controller is None
    words = config.command if from_config else options.controller
    if words is None:
        if config.controller_keys:
            what = (
                "names an implementation"
                if config.implementation
                else f"sets {config.controller_keys[0]} for a controller"
            )
            raise UsageError(f"{config.path}: it {what}, but no command; set one, or give --controller")
        return None
    source = f"{config.path}: command" if from_config else "--controller"
    try:
        argv = shlex.split(words) if isinstance(words, str) else list(words)
    except ValueError as error:
        raise UsageError(f"{source}: {error}") from None
    if not argv:
        raise UsageError(f"{source}: the command is empty")
    folder = (config.path.parent if from_config and config.path else Path()).absolute()
    program = os.path.expanduser(argv[0])  # noqa: PTH111 (Path would drop a leading ./)
    found = shutil.which(folder / program if os.sep in program else program, path=config.env.get("PATH"))
    if found is None:
        why = "is not executable" if os.sep in program and (folder / program).exists() else "cannot be found"
        hint = (
            f"; did you mean ./{program}?" if os.sep not in program and (folder / program).is_file() else ""
        )
        raise UsageError(
            f"{source}: the controller {blank(argv[0], secrets_of(argv, config.env))} {why}{hint}"
        )
    return Command([str(Path(found).absolute()), *argv[1:]], config.env, folder)


def runs_reference(command: Command | None) -> bool:
    """Also where the user's own command starts it, under whatever name."""
    return command is None or any(name in word for word in command.argv for name in (_REFERENCE, _SCRIPT))


def describe_subject(command: Command | None, config: Config, options: Options) -> dict[str, str]:
    if options.attach:
        return {"name": "an attached controller", "binary": "", "digest": ""}
    if command is None:
        name = f"mutant {options.mutant}" if options.mutant else "reference controller"
        sources = sorted((ROOT / "reference_controller").rglob("*.py"))
        return {"name": name, "binary": "reference_controller", "digest": _digest(sources)}
    program = Path(command.argv[0])
    return {
        "name": program.name,
        **{key: blank(text, secrets_of([text], {})) for key, text in config.implementation.items()},
        "binary": program.name,
        "digest": _digest([program]),
    }


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    return f"sha256:{digest.hexdigest()}"


def _home() -> Path:
    return Path(__file__).resolve().parents[2]
