import argparse
import os
import platform
from pathlib import Path

from . import baseline, commands, interrupts, load, loading, mutant_hunt, servers, shards, steadiness, unruly

MEASURES = {
    "servers": servers.measure,
    "verdict": commands.one_verdict,
    "start": baseline.one_verdict,
    "opensandbox": baseline.opensandbox,
    "agent-sandbox": baseline.agent_sandbox,
    "shards": shards.measure,
    "five": commands.five_behaviours,
    "default": commands.default_run,
    "scale": commands.scale,
    "loading": loading.measure,
    "explore": commands.explore,
    "unruly": unruly.measure,
    "load": load.measure,
}
ON_REQUEST = {"interrupts": interrupts.measure, "steady": steadiness.measure, "hunt": mutant_hunt.measure}


def main() -> None:
    measures = MEASURES | ON_REQUEST
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument(
        "names", nargs="*", metavar="MEASURE", help=f"{', '.join(measures)} (default: all but the last three)"
    )
    parser.add_argument(
        "--config", type=Path, help="the controller for explore, steady and load (default: the reference)"
    )
    for name in ("opensandbox", "agent-sandbox"):
        parser.add_argument(
            f"--{name}",
            type=Path,
            metavar="DIR",
            help=f"upstream's folder, laid out as examples/{name}.yaml says",
        )
    parser.add_argument("--mutant", action="append", help="for hunt, in place of the list in hunted.txt")
    parser.add_argument("--runs", type=int, default=20, help="for steady (default: %(default)s)")
    parser.add_argument("--busy", type=int, default=5, help="how many of them run on busy cores")
    options = parser.parse_args()
    if unknown := set(options.names) - set(measures):
        parser.error(f"no measure is called {unknown.pop()}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for name in options.names or MEASURES:
        for line in measures[name](options):
            print(line, flush=True)


if __name__ == "__main__":
    main()
