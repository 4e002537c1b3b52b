"""The command that lists the mutants, or runs one."""

import argparse
import json

from ..main import APIS, add_options, run
from ..runtime.parts import Parts
from .registry import find_mutants


def main() -> None:
    parser = argparse.ArgumentParser(description="The reference controller with one bug put in.")
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("name", nargs="?", metavar="NAME", help="the mutant to run")
    action.add_argument("--list", action="store_true", help="print the mutants as JSON")
    add_options(parser)
    options = parser.parse_args()
    mutants = find_mutants(dict.fromkeys(options.api or APIS))

    if options.list:
        fields = ("name", "api", "bug", "caught_by")
        print(json.dumps([{field: getattr(each, field) for field in fields} for each in mutants], indent=2))
        return
    matches = [each for each in mutants if each.name == options.name]
    if not matches:
        parser.error(f"no mutant is called {options.name}; see --list")
    if len(matches) > 1:
        parser.error(f"several APIs have a mutant called {options.name}; choose one with --api")
    run(options, [matches[0].api], Parts(*matches[0].parts))


if __name__ == "__main__":
    main()
