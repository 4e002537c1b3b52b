"""`init`: writes a commented config file, and the JSON Schema that editors check it with."""

import argparse
import json
import os
import shlex
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from ..bundled import EXAMPLES
from ..errors import UsageError
from .listing import chosen_apis

_SCHEMA_FILE = "sandbox-conformance.schema.json"
_TEMPLATE = """\
# yaml-language-server: $schema={schema}
# Run with: sandbox-conformance run --config {file}
configVersion: 1

# How reports name the controller.
implementation:
  name: {name}
  # version: "1.0.0"
  # url: https://example.com/my-controller

# The API to certify: {apis}.
api: {api}

# Started anew for each scenario, in this file's folder. {{kubeconfig}} and {{namespace}} are filled in.
# Many copies run at once, so turn off every listener, such as health probes and metrics.
{upstream}command: {command}

# The controller inherits little more than PATH. Reports never hold these values.
# A controller that reads its settings from its own namespace must be told which that is.
{env}
#   POD_NAMESPACE: "{{namespace}}"

# A file or folder with the implementation's own CRDs, relative to this file. By default, the suite's.
{crds}

# The command of an older build. Without one, the features upgrade and downgrade are skipped.
# upgradeFrom: ./previous/controller --kubeconfig={{kubeconfig}}

# What turns leader election on, with the Lease in {{namespace}}. Without it, failover is skipped.
{election}

# A pool, template or pod manifest of yours. Every scenario's pods are built from its pod template.
# template: config/samples/pool.yaml

# Your own feature files, or folders of them. They run together with the bundled scenarios.
# featurePaths: [conformance/features]

# Your own features, for the tag @feature:NAME. They are reported, and claimed below, like the bundled ones.
# features:
#   gpu-pools: a sandbox that asks for a GPU gets a pod that has one

# Core must pass. All other features run and are reported; these must pass too.
claims:
{claims}
{adapter}
# The shape of the opt-in feature load: a preset, or nodes, pool, rate and seconds.
# load:
#   preset: presubmit

# Multiplies every waiting limit, for a slow machine or controller. Promised bounds stay as they are.
timingScale: 1

# A known failure does not fail the build. Failing differently, or starting to pass, does.
# Each names the failing step's text, or the invariant, as the report gives it.
knownFailures:
#  - scenario: the-id-of-a-scenario
#    step: the text after Then
#    reason: why, or where it is tracked
#    alsoBreaks: [name]   # further core invariants that may break after the first
#    intermittent: true   # for a race in the controller: a pass is then allowed too

# For `review`: the regressions that this pull request intends. An entry counts only until base has it too.
# acceptedChanges:
#   - scenario: the-id-of-a-scenario
#     reason: why the promise no longer holds
"""


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    init = add("init", help="write a commented config file")
    init.add_argument("file", nargs="?", type=Path, default=Path("sandbox-conformance.yaml"), metavar="FILE")
    init.add_argument("--api", help="default: the first that --crds covers, or else that `steps` lists")
    init.add_argument(
        "--controller", metavar="CMD", help="a program alone gets the flags of the API's upstream"
    )
    init.add_argument(
        "--crds", type=Path, metavar="PATH", help="a file or folder with the implementation's own CRDs"
    )
    init.set_defaults(command=_init)


def _init(arguments: argparse.Namespace) -> int:
    from ..apis import ADAPTERS, CORE
    from ..cluster import load_crds
    from ..reports.folder import write_whole
    from ..runs.config import config_schema
    from ..runs.sources import covered_apis

    apis, notes = chosen_apis(arguments.api), []
    try:
        if arguments.crds:
            apis = covered_apis(apis, load_crds(arguments.crds), arguments.crds)
    except UsageError as error:  # they may be yet to be generated
        notes.append(f"A run would refuse these CRDs: {error}")
    adapter = ADAPTERS[apis[0]]
    file: Path = arguments.file
    command, lacking = _command(arguments.controller, adapter.name, file.parent)
    if lacking:
        notes.append(f"Upstream's binary also needs: {' '.join(lacking)}")
    features = {name: feature for name, feature in adapter.features.items() if name != CORE}
    text = _TEMPLATE.format(
        schema=_SCHEMA_FILE,
        file=file.name,
        name=_quoted(Path(_words(command)[0]).name),
        upstream=f"# {notes[-1]}\n" if lacking else "",
        apis=" or ".join(ADAPTERS),
        api=adapter.name,
        command=_quoted(command),
        crds=f"crds: {_quoted(os.path.relpath(arguments.crds, file.parent))}"
        if arguments.crds
        else "# crds: config/crd/bases",
        env=_env(adapter.launch_env),
        election=_election(arguments.controller, adapter.name),
        claims="\n".join(f"#  - {name:20} # {feature.summary}" for name, feature in features.items()),
        adapter="".join(
            f"\n# {each.description}\n# {key}: {json.dumps(each.default)}\n"
            for key, each in adapter.config_keys.items()
        ),
    )
    try:
        if os.path.lexists(file):
            raise UsageError(f"{file}: File exists")
        write_whole(file, text)
        schema = file.with_name(_SCHEMA_FILE)
        if not schema.exists():
            write_whole(schema, json.dumps(config_schema(adapter.name), indent=2) + "\n")
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}") from None
    print(f"Wrote {file}. Edit it, then: sandbox-conformance run --config {shlex.quote(str(file))}")
    example = EXAMPLES / f"{adapter.name}.yaml"
    where = f"The config for upstream's controller is {example}" if example.exists() else ""
    print(*notes, *filter(None, [where]), f"All examples are in {EXAMPLES}", sep="\n")
    return 0


def _command(given: str | None, api: str, folder: Path) -> tuple[str, Sequence[str]]:
    """The controller's command for a config file in `folder`, and the upstream flags that it lacks."""
    from ..apis import ADAPTERS
    from ..engine.controller import Command
    from ..runs.reference import starts_reference

    command = "./controller" if given is None else given
    program, *arguments = _words(command)
    flags = [] if starts_reference(Command([program, *arguments]), [api]) else ADAPTERS[api].launch_flags
    if given and os.path.isfile(program) and not os.path.isabs(program):  # noqa: PTH113, PTH117 (never raise)
        from_folder = os.path.relpath(program, folder)
        if os.sep in program or not shutil.which(program):
            program = from_folder if from_folder.startswith("..") else f"./{from_folder}"
            command = " ".join(map(_word, [program, *arguments]))
    if not arguments:
        return " ".join([command, "--kubeconfig={kubeconfig}", *flags]), []
    names = {word.partition("=")[0].lstrip("-") for word in arguments}
    return command, [flag for flag in flags if flag.partition("=")[0].lstrip("-") not in names]


def _env(needed: Mapping[str, str]) -> str:
    lines = (f"  {name}: {_quoted(value)}" for name, value in needed.items())
    return "\n".join(["env:", *lines]) if needed else "# env:"


def _election(given: str | None, api: str) -> str:
    """Returns the config's `leaderElection` block.

    Upstream's settings are commented out, as a mere suggestion, if the given command has flags of its own.
    """
    from ..apis import ADAPTERS
    from ..engine.controller import Command
    from ..runs.reference import reference_of, starts_reference

    words = _words(given or "controller")
    values, is_known = ADAPTERS[api].leader_election, len(words) == 1
    if starts_reference(Command(words), [api]):
        flags = reference_of(api).election_flags
        values, is_known = None if flags is None else {"args": flags}, True
    entries = (values or {"args": ["--leader-elect"]}).items()
    lines = ["leaderElection:", *(f"  {key}: {json.dumps(value)}" for key, value in entries)]
    return "\n".join(line if values and is_known else f"# {line}" for line in lines)


def _words(command: str) -> list[str]:
    from ..runs.config import split_words

    if not (words := split_words(command, "--controller")):
        raise UsageError("--controller: the command is empty")
    return words


def _word(text: str) -> str:
    """Quotes one word of a command if it needs that. Braces do not, since no shell reads the command."""
    return text if text and set(text).isdisjoint(" \t\n'\"\\") else shlex.quote(text)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
