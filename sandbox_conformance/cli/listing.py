"""`list`, `steps` and `lint`: the specification, without running it."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..engine.catalog import Catalog


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    listing = add("list", help="list the scenarios")
    listing.add_argument("--json", action="store_true", help="as a JSON array")
    listing.set_defaults(command=_list)
    steps = add("steps", help="list the step phrases, with those found beside the given feature files")
    steps.set_defaults(command=_steps)
    lint = add("lint", help="check feature files without running them")
    lint.set_defaults(command=_lint)
    for parser in (listing, steps):
        parser.add_argument("--api", help="only this API")
    for parser in (listing, steps, lint):
        parser.add_argument("paths", nargs="*", type=Path, metavar="FEATURE_PATH")


def chosen_apis(name: str | None) -> list[str]:
    from ..apis import ADAPTERS

    if name:
        ADAPTERS.check_name(name, "--api")
    return [name] if name else list(ADAPTERS)


def read_catalog(paths: list[Path], apis: list[str]) -> "Catalog":
    from ..engine.catalog import load_catalog, load_specification

    return load_catalog(paths, apis=apis) if paths else load_specification(apis)


def _list(arguments: argparse.Namespace) -> int:
    apis = chosen_apis(arguments.api)
    scenarios = [
        scenario for scenario in read_catalog(arguments.paths, apis).scenarios if scenario.api in apis
    ]
    if arguments.json:
        records = [{"id": s.id, "api": s.api, "features": s.features, "title": s.title} for s in scenarios]
        print(json.dumps(records, indent=1))
        return 0
    rows = [(scenario.id, scenario.api, ",".join(scenario.features)) for scenario in scenarios]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row, scenario in zip(rows, scenarios, strict=True):
        print(*(cell.ljust(width) for cell, width in zip(row, widths, strict=True)), scenario.title, sep="  ")
    return 0


def _steps(arguments: argparse.Namespace) -> int:
    from ..engine.catalog import vocabulary_of
    from ..engine.finding import step_files
    from ..engine.parameters import parameter_help

    for api in chosen_apis(arguments.api):
        print(f"{api}\n")
        definitions = vocabulary_of(api, step_files(arguments.paths)).definitions
        for kind in ("given", "when", "then"):
            for definition in (each for each in definitions if each.kind == kind):
                print(f"  {kind.title():5} {definition.phrase}")
                keys = f"Table keys: {', '.join(definition.keys)}." if definition.keys else ""
                for note in filter(None, (definition.summary, keys)):
                    print(f"          {note}")
        print()
        for name, examples in parameter_help(api).items():
            print(f"  {{{name}}}: {examples}")
        print()
    return 0


def _lint(arguments: argparse.Namespace) -> int:
    catalog = read_catalog(arguments.paths, chosen_apis(None))
    print(f"{len(catalog.scenarios)} scenarios, no problem found")
    return 0
