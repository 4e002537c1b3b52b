"""The `run` and `mutants` commands: thin layers over pytest."""

import argparse
import contextlib
import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from ..errors import UsageError
from ..runs.options import DEFAULT_OUT, DEFAULT_REVIEW_OUT, OWN_COMMAND, OWN_PATH, Options, add_flags

_PYTEST = (
    # The user's own pytest settings, conftest files, tests and plugins must not change a verdict.
    f"-c {os.devnull} --rootdir=. --noconftest --disable-plugin-autoload "
    "-p no:cacheprovider -p no:unraisableexception "
    "-p xdist.plugin -p allure_pytest.plugin -p sandbox_conformance.plugin "
    f"{OWN_COMMAND} --capture=no -qq --no-summary -o console_output_style=classic"
)


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    run = add("run", help="run the scenarios against a controller, and write a report")
    run.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="FEATURE_PATH",
        help="default: the whole specification, and the config's featurePaths",
    )
    add_flags(run.add_argument)
    run.set_defaults(command=_run)

    mutants = add("mutants", help="check that each scenario catches the bugs that it should")
    add_flags(
        mutants.add_argument, "api", "cluster", "feature", "only", "mutant", "jobs", "request_delay", "out"
    )
    add_flags(mutants.add_argument, "shard")
    mutants.add_argument(
        "--proofs",
        dest="conformance_listed_pairs",
        action="store_true",
        help="play only the few pairs that are listed to prove each Then phrase and invariant",
    )
    mutants.set_defaults(command=_run, paths=[], conformance_all_mutants=True)


def withdraw_last_verdict(argv: Sequence[str]) -> None:
    """Removes the last run's reports from the output folder, so that they cannot pass for this run's.

    Call it before the options are checked, since a bad option ends the run too.
    """
    parser = argparse.ArgumentParser(add_help=False, exit_on_error=False)
    parser.add_argument("--out", nargs="?", type=Path)
    parser.add_argument("-h", "--help", action="store_true")
    if argv and argv[0] in ("run", "mutants", "review"):
        from ..reports.folder import REVIEW, RUN, withdraw_reports

        with contextlib.suppress(argparse.ArgumentError):
            known, _ = parser.parse_known_args(argv[1:])
            if not known.help:
                default, producer = (
                    (DEFAULT_REVIEW_OUT, REVIEW) if argv[0] == "review" else (DEFAULT_OUT, RUN)
                )
                withdraw_reports(known.out or default, producer)


def _run(arguments: argparse.Namespace) -> int:
    import pytest

    from ..engine.finding import is_feature_name, step_files
    from ..runs.plan import read_config

    for path in arguments.paths:
        if path.is_file() and not is_feature_name(path):
            raise UsageError(f"{path}: neither a .feature file nor a folder that holds one")
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS", "ALLURE_TESTPLAN_PATH"):
        os.environ.pop(name, None)
    paths = arguments.paths
    options = Options.read(arguments, paths)
    flags = [*_PYTEST.split(), *options.as_arguments()]
    is_pipe = options.config and not options.config.is_file()  # it can be read only once
    if not (step_files(paths) or is_pipe or step_files(read_config(options).feature_paths)):
        flags.append("--assert=plain")  # pytest would rewrite the plugins' asserts too, in every worker
    with tempfile.TemporaryDirectory(prefix="sandbox-conformance-", ignore_cleanup_errors=True) as temp:
        code = int(pytest.main([*flags, f"--basetemp={temp}", *(f"{OWN_PATH}={p}" for p in paths), "."]))
    return min(code, 3)  # pytest's own codes for trouble all mean that there is no judgement
