"""The `sandbox-conformance` command."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from .. import __version__
from ..errors import SuiteError, UsageError, describe


def main(argv: Sequence[str] | None = None) -> int:
    # Little of what start-up allocates is garbage, and what is left at the exit need not be collected.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    try:
        code = _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except (UsageError, SuiteError) as error:
        return _stop(str(error), 2 if isinstance(error, UsageError) else 3)
    except KeyboardInterrupt:
        return _stop("interrupted", 3)
    except BrokenPipeError:  # such as `list | head`
        return _stop("", 3)
    except OSError as error:
        return _stop(describe(error), 3)
    return code


def _dispatch(argv: Sequence[str]) -> int:
    from . import clusters, exploring, init, listing, merging, reviewing, running  # where Ctrl-C is caught

    parser = argparse.ArgumentParser(
        prog="sandbox-conformance",
        description="Certifies Kubernetes controllers that hand out warm sandbox pods.",
        epilog="Exit codes: 0 passed, 1 failed, 2 bad usage or input, 3 no judgement.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (running, merging, exploring, reviewing, listing, clusters, init):
        module.add_commands(commands.add_parser)
    running.withdraw_last_verdict(argv)
    arguments = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a controller's text may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    code: int = arguments.command(arguments)
    return code


def _stop(message: str, code: int) -> int:
    for stream, text in ((sys.stdout, ""), (sys.stderr, message and f"{message}\n")):
        try:
            print(text, end="", file=stream, flush=True)
        except OSError:  # or Python would try again as it exits, and change the exit code
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return code
