"""Digests of what a run's outcomes depend on besides the binary, so that `review` can reuse its report."""

import dataclasses
import hashlib
import inspect
import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..apis import ADAPTERS
from ..bundled import FIXTURES, ROOT
from ..engine.catalog import is_specified
from ..engine.controller import Command
from ..engine.scenario import Scenario
from ..engine.secrecy import blank, secrets_of
from .implementation import digest_of
from .plan import RunPlan


def digests(plan: RunPlan) -> dict[str, str]:
    """Neither digest depends on --feature or --only, or on where the files lie."""
    files = filter(_is_readable, dict.fromkeys(_scenario_files(plan)))
    return {"scenarios": digest_of(files), "settings": _settings_digest(plan)}


def manifests_digest(scenario: Scenario) -> str:
    """A digest of the doc strings and files that its steps apply, which a report does not quote."""
    files = digest_of(_manifest_files(scenario))
    return _json_digest([files, *filter(None, (step.doc_string for step in scenario.steps))])


def known_failures_digest(plan: RunPlan) -> str:
    """A digest of how the known failures decide the exit code. Their reasons decide nothing."""
    known = sorted(plan.known_failures.items())
    return _json_digest(
        [(name, each.where, each.intermittent, set(each.also_breaks)) for name, each in known]
    )


def _manifest_files(scenario: Scenario) -> list[Path]:
    names = (name for step in scenario.steps for name in re.findall(r'"([^"]+)"', step.text))
    return list(filter(_is_readable, (scenario.path.parent / name for name in names)))


def _scenario_files(plan: RunPlan) -> Iterator[Path]:
    """The feature files, and the steps, manifests and code that give them their meaning."""
    scenarios = plan.catalog.scenarios
    yield from (scenario.path for scenario in scenarios)
    yield from (file for each in scenarios if not is_specified(each) for file in _manifest_files(each))
    for folder in dict.fromkeys(file.parent for file in plan.catalog.step_files):
        yield from sorted(folder.glob("*.py"))
        yield from _files_in(sorted(marker.parent for marker in folder.glob("*/__init__.py")), "*.py")
    adapters = [ADAPTERS[api] for api in dict.fromkeys(scenario.api for scenario in scenarios)]
    yield from _files_in([FIXTURES, *(adapter.fixtures for adapter in adapters)], "*.yaml")
    yield from _files_in([Path(__file__).parents[1], ROOT / "steps"], "*.py")
    yield from (Path(inspect.getfile(type(adapter))) for adapter in adapters)


def _files_in(folders: Iterable[Path], pattern: str) -> list[Path]:
    return [file for folder in folders for file in sorted(folder.rglob(pattern))]


def _settings_digest(plan: RunPlan) -> str:
    implementation, election = plan.implementation, plan.implementation.election
    settings = [
        _launch(implementation.command),
        _launch(implementation.old_build),
        election and (_launch(Command(["", *election.args], election.env)), election.needs_namespace_file),
        implementation.mutant,
        implementation.names.get("version"),
        plan.own_crds,
        plan.pod_template,
        plan.config.api_settings,
        plan.config.timing_scale * 1.0,
        plan.request_delay,
        dataclasses.astuple(plan.shape),
        (plan.cluster.kind, plan.cluster.context),
        None if plan.rules is None else [dataclasses.astuple(rule) for rule in plan.rules],
    ]
    return _json_digest(settings)


def _json_digest(value: object) -> str:
    text = json.dumps(value, default=sorted)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def _launch(command: Command | None) -> list[str]:
    """The command's arguments and environment. A file's name, as of a script, counts as its content."""
    if command is None:
        return []
    words = [*command.argv[1:], *sorted(f"{name}={value}" for name, value in command.env.items())]
    # A published digest would let anyone test guesses at a password.
    secrets = secrets_of(words, {})
    return [_content(blank(word, secrets), command.cwd or Path()) for word in words]


def _content(word: str, folder: Path) -> str:
    name, equals, value = word.rpartition("=")
    if _is_readable(folder / value):
        return name + equals + digest_of([folder / value])
    # The checkout lies elsewhere on another machine.
    return re.sub(rf"(?<![^=:,\s]){re.escape(str(folder.absolute()))}(?![^/:,\s])", ".", word)


def _is_readable(path: Path) -> bool:
    """False for a word that names no file, and for an editor's lock, which is a link that leads nowhere."""
    return os.path.isfile(path) and os.access(path, os.R_OK)  # noqa: PTH113 (Path raises for a long name)
