"""`init`: writes a commented config file, and the JSON Schema that editors check it with."""

import argparse
import json
import os
from collections.abc import Callable
from pathlib import Path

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
command: {command}

# The controller inherits little more than PATH. Reports never hold these values.
# env:
#   POD_NAMESPACE: "{{namespace}}"

# A folder with the implementation's own CRDs, relative to this file. Without it, the suite's are used.
{crds}

# Core must pass. All other features run and are reported; these must pass too.
claims:
{claims}
{adapter}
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
"""


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    init = add("init", help="write a commented config file")
    init.add_argument("file", nargs="?", type=Path, default=Path("sandbox-conformance.yaml"), metavar="FILE")
    init.add_argument("--api", help="default: the first that `steps` lists")
    init.add_argument("--controller", metavar="CMD", help="default: one with the flags of the API's upstream")
    init.add_argument("--crds", type=Path, metavar="DIR", help="the implementation's own CRDs")
    init.set_defaults(command=_init)


def _init(arguments: argparse.Namespace) -> int:
    from ..apis import ADAPTERS, CORE
    from ..reports.folder import write_whole
    from ..runs.config import config_schema

    adapter = ADAPTERS[chosen_apis(arguments.api)[0]]
    file: Path = arguments.file
    default = " ".join(["./controller", "--kubeconfig={kubeconfig}", *adapter.launch_flags])
    command = default if arguments.controller is None else arguments.controller
    features = {name: feature for name, feature in adapter.features.items() if name != CORE}
    text = _TEMPLATE.format(
        schema=_SCHEMA_FILE,
        file=file.name,
        name=_quoted(Path(command.partition(" ")[0]).name),
        apis=" or ".join(ADAPTERS),
        api=adapter.name,
        command=_quoted(command),
        crds=f"crds: {_quoted(os.path.relpath(arguments.crds, file.parent))}"
        if arguments.crds
        else "# crds: config/crd/bases",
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
    print(f"Wrote {file}. Edit it, then: sandbox-conformance run --config {file}")
    return 0


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
