"""The `explore` command."""

import argparse
import secrets
from collections.abc import Callable

from ..explore.kinds import KINDS
from ..runs.options import FLAGS, Options, add_flags, one_of, positive

_NOT_FOR_EXPLORE = ("all_mutants", "listed_pairs", "repeat", "attach", "hold_on_failure", "out", "load")


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    explore = add("explore", help="look for bugs that no scenario covers, and save each as a scenario")
    add_flags(explore.add_argument, *(name for name in FLAGS if name not in _NOT_FOR_EXPLORE))
    explore.add_argument(
        "--out",
        **{**FLAGS["out"], "help": "where the findings go (default: conformance-findings)"},
        dest="conformance_out",
    )
    explore.add_argument(
        "--budget", type=positive, default=300, metavar="SECONDS", help="for starting plans (default: 300)"
    )
    explore.add_argument("--seed", type=int, metavar="N", help="default: a random one, or 0 with --shard")
    explore.add_argument(
        "--mode",
        type=one_of("mode", "both", "sweep", "search"),
        default="both",
        help="sweep, which ends once it is complete; search; or both in turn (default)",
    )
    explore.add_argument(
        "--kind",
        type=one_of("kind", *KINDS),
        action="append",
        default=[],
        help=f"sweep only this kind of case: {', '.join(KINDS)}; repeat it for more",
    )
    explore.set_defaults(command=_explore)


def _explore(arguments: argparse.Namespace) -> int:
    from ..explore.session import explore

    # Shards must draw the same sample of pairs.
    default = 0 if arguments.conformance_shard else secrets.randbelow(10**6)
    seed = default if arguments.seed is None else arguments.seed
    options = Options.read(arguments, [])
    options.explores = True
    return explore(options, arguments.mode, arguments.budget, seed, arguments.kind)
