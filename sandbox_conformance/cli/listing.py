"""The `list`, `steps` and `lint` commands, which read the specification without running it."""

import argparse
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ..runs.options import Options

if TYPE_CHECKING:
    from ..engine.catalog import Catalog
    from ..runs.config import Config


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    listing = add("list", help="list the scenarios")
    listing.add_argument("--json", action="store_true", help="as a JSON array")
    listing.add_argument(
        "--feature", action="append", default=[], help="only this feature, which may be core"
    )
    listing.add_argument("--only", action="append", default=[], metavar="ID", help="only this id, or glob")
    listing.add_argument(
        "-k",
        dest="words",
        action="append",
        default=[],
        metavar="WORDS",
        help="only those with all these words in their title, Rule, steps or tables, in any letter case",
    )
    listing.set_defaults(command=_list)
    steps = add("steps", help="list the step phrases, with those found beside the given feature files")
    steps.add_argument(
        "--retired", action="store_true", help="list the retired phrases, each with its core form"
    )
    steps.set_defaults(command=_steps)
    lint = add("lint", help="check feature files without running them")
    lint.add_argument(
        "--crds", type=Path, metavar="PATH", help="check manifests and fields against these CRDs"
    )
    lint.set_defaults(command=_lint, api=None)
    for parser in (listing, steps):
        parser.add_argument("--api", help="only this API")
    for parser in (listing, steps, lint):
        add_sources(parser)


def add_sources(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="FEATURE_PATH")
    parser.add_argument("--config", type=Path, metavar="FILE", help="for its api, features and featurePaths")


def chosen_apis(name: str | None) -> list[str]:
    from ..apis import ADAPTERS

    if name:
        ADAPTERS.check_name(name, "--api")
    return [name] if name else list(ADAPTERS)


def read_settings(arguments: argparse.Namespace) -> tuple["Config", list[str]]:
    """Returns the config, and the API that --api or the config names, or else all APIs."""
    from ..runs.plan import read_config

    config = read_config(Options(config=arguments.config, api=arguments.api))
    return config, chosen_apis(arguments.api or config.api)


def read_catalog(config: "Config", paths: list[Path], apis: list[str]) -> "Catalog":
    """Reads the scenarios for these APIs.

    With a config file, either default API brings the shared scenarios of both, as in a run, since their ids
    are taken.
    """
    from ..engine.sharing import apis_in_view
    from ..runs import sources

    in_view = list(dict.fromkeys(each for api in apis for each in apis_in_view(api)))
    return sources.read_catalog(config, paths, in_view if config.path else apis)


def _list(arguments: argparse.Namespace) -> int:
    from ..engine.catalog import place_of, shown
    from ..runs.selection import Selection, check_features, mentions

    config, apis = read_settings(arguments)
    scenarios = [each for each in read_catalog(config, arguments.paths, apis).scenarios if each.api in apis]
    selection, words = Selection(arguments.feature, arguments.only), " ".join(arguments.words).split()
    check_features("--feature", selection.features, apis, config.features)
    selection.check_ids(scenarios)
    scenarios = [each for each in scenarios if selection.takes(each) and mentions(each, words)]
    if arguments.json:
        records = [
            {"id": s.id, "api": s.api, "features": s.features, "title": s.title}
            | {"rule": s.promise, "file": str(shown(s.path)), "line": s.line, "tags": s.tags}
            for s in scenarios
        ]
        print(json.dumps(records, indent=1))
        return 0
    if not scenarios:
        print("no scenario matches these options", file=sys.stderr)
    rows = [(scenario.id, scenario.api, ",".join(scenario.features)) for scenario in scenarios]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row, scenario in zip(rows, scenarios, strict=True):
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        rule = [f"Rule: {scenario.promise}"] if scenario.promise != scenario.title else []
        print(*cells, " | ".join([scenario.title, *rule, place_of(scenario)]), sep="  ")
    return 0


def _steps(arguments: argparse.Namespace) -> int:
    from ..engine.catalog import vocabulary_of
    from ..engine.finding import feature_files, step_files
    from ..engine.parameter_help import parameter_help
    from ..runs.sources import configured_steps

    config, apis = read_settings(arguments)
    paths = arguments.paths or config.feature_paths
    own_steps = sorted({*step_files(paths), *configured_steps(config, feature_files(paths))})
    for api in apis:
        print(f"{api}\n")
        definitions = vocabulary_of(api, own_steps).definitions
        if arguments.retired:
            _print_aliases(api)
            continue
        for kind in ("given", "when", "then"):
            for definition in (each for each in definitions if each.kind == kind):
                print(f"  {kind.title():5} {definition.phrase}")
                keys = f"Table keys: {', '.join(definition.keys)}." if definition.keys else ""
                for note in filter(None, (definition.summary, keys)):
                    print(f"          {note}")
        print()
        for heading, lines in parameter_help(api).items():
            print(f"  {heading}", *lines, sep="\n          ")
        print()
    return 0


def _print_aliases(api: str) -> None:
    from ..engine.aliases import ALIASES

    for alias in (each for each in ALIASES if each.api in (None, api)):
        names = re.findall("{[^}]*}", alias.phrase)
        rows = (f"| {key} | {value.format(*names)} |" for key, value in alias.rows.items())
        print(f"  {alias.phrase}", alias.core.format(*names), *rows, sep="\n          ")
    print()


def _lint(arguments: argparse.Namespace) -> int:
    from ..apis.templates import read_pod_template
    from ..cluster import load_crds
    from ..engine.kind_check import check_against_kinds
    from ..runs.sources import covered_apis

    config, apis = read_settings(arguments)
    catalog = read_catalog(config, arguments.paths, apis)
    if config.template:
        read_pod_template(config.template)
    source = arguments.crds or config.crds
    own_crds = load_crds(source) if source else []
    covered = covered_apis(apis, own_crds, source) if source else apis
    scenarios = [each for each in catalog.scenarios if each.api in covered]
    check_against_kinds(scenarios, catalog.step_files, own_crds)
    if others := [each for each in catalog.scenarios if each.api not in covered]:
        check_against_kinds(others, catalog.step_files, [])
    print(f"{len(catalog.scenarios)} scenarios, no problem found")
    return 0
