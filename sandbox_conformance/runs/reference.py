"""Starts an API's reference controller, and asks it for its mutants. None of its code is imported."""

import contextlib
import functools
import importlib.util
import json
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..apis import ADAPTERS, Reference
from ..apis.reference import ListedMutant
from ..engine.controller import Command
from ..errors import SuiteError, UsageError
from ..inputs import read_yaml

PROVING_PAIRS = "proving-pairs.yaml"

# From this folder, `-m` finds the very package that is running.
_HOME = Path(__file__).resolve().parents[2]


def reference_of(api: str) -> Reference:
    if not (reference := ADAPTERS[api].reference):
        raise UsageError(f"{api} has no reference controller; name a controller with --controller")
    return reference


def by_reference(apis: Iterable[str]) -> list[list[str]]:
    """Groups the APIs by their reference controller, so that one process can serve each group."""
    groups: dict[Reference, list[str]] = {}
    for api in apis:
        groups.setdefault(reference_of(api), []).append(api)
    return list(groups.values())


def reference_command(apis: Sequence[str], mutant: str | None = None, flags: Sequence[str] = ()) -> Command:
    """The command that starts the reference controller, or a mutant of it, for APIs that share one."""
    reference = reference_of(apis[0])
    module = [str(reference.mutants), mutant] if mutant else [reference.module]
    which = [f"--api={api}" for api in apis]
    return Command([sys.executable, "-m", *module, "--kubeconfig={kubeconfig}", *which, *flags], cwd=_HOME)


def reference_sources(api: str) -> list[Path]:
    module = reference_of(api).module
    spec = None
    with contextlib.suppress(ImportError):  # of a package above it
        spec = importlib.util.find_spec(module)
    if not spec:
        raise UsageError(f"the reference controller of {api}, {module}, cannot be found")
    folders = map(Path, spec.submodule_search_locations or ())
    return sorted(file for folder in folders for file in folder.rglob("*.py")) or [Path(str(spec.origin))]


def starts_reference(command: Command, apis: Iterable[str]) -> bool:
    """Whether a user's own command starts a reference controller, by its module or its script."""
    references = filter(None, (ADAPTERS[api].reference for api in apis))
    names = [re.escape(name) for each in references for name in (each.module, each.script) if name]
    # A folder of that name may hold anybody's controller.
    return any(re.search(rf"(?<![\w-]){name}(?![\w/-])", " ".join(command.argv)) for name in names)


@functools.cache
def mutants_of(api: str) -> dict[str, ListedMutant]:
    reference = ADAPTERS[api].reference
    if not (reference and reference.mutants):
        return {}
    argv = [sys.executable, "-m", reference.mutants, "--list", f"--api={api}"]
    listing = subprocess.run(argv, cwd=_HOME, capture_output=True, text=True, check=False)
    if listing.returncode:
        raise SuiteError(f"cannot list the mutants of {api}:\n{listing.stderr}")
    try:
        return {entry["name"]: ListedMutant(**entry) for entry in json.loads(listing.stdout)}
    except (ValueError, TypeError, KeyError) as error:
        raise SuiteError(f"{reference.mutants} --list gave no list of mutants: {error}") from None


@functools.cache
def proving_mutants(api: str) -> dict[str, list[str]]:
    """By scenario, the mutants that `mutants --proofs` plays."""
    listed: dict[str, list[str]] = read_yaml(ADAPTERS[api].fixtures / PROVING_PAIRS)[0]
    return listed
