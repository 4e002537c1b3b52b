"""The `sandbox-conformance` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from .. import __version__
from ..errors import SuiteError, UsageError
from . import clusters, exploring, init, listing, reviewing, running


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="sandbox-conformance",
        description="Certifies Kubernetes controllers that hand out warm sandbox pods.",
        epilog="Exit codes: 0 passed, 1 failed, 2 bad usage or input, 3 no judgement.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (running, exploring, reviewing, listing, clusters, init):
        module.add_commands(commands.add_parser)
    arguments = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a controller's text may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        code: int = arguments.command(arguments)
        sys.stdout.flush()
    except (UsageError, SuiteError) as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 3
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 3
    except BrokenPipeError:  # such as `list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 3
    return code
