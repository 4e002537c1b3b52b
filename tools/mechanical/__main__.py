"""The command line of `python -m tools.mechanical`."""

import argparse
import asyncio
import functools
import sys
from pathlib import Path

from sandbox_conformance.errors import SuiteError, UsageError
from sandbox_conformance.runs.endings import interrupt_once
from sandbox_conformance.runs.jobs import default_jobs
from sandbox_conformance.runs.options import positive

from . import __doc__ as description
from . import account
from .hunt import Hunt
from .journal import Journal
from .probes import Probes
from .sampling import draw
from .sources import Sources, fingerprint, read_reference
from .stage import open_stage

_say = functools.partial(print, flush=True)


def main() -> int:
    options, sources = _parse(), read_reference()
    try:
        triage = account.read_triage(options.triage)
        options.out.mkdir(parents=True, exist_ok=True)
        journal = Journal(options.out / "journal.jsonl", fingerprint(sources))
        if not options.report:
            _sample(options, sources, journal)
    except (ValueError, OSError) as error:
        sys.exit(str(error))
    if not options.report:
        _hunt(options, sources, journal)
    lists = {
        "sample.txt": sorted(journal.mutants),
        "survivors.txt": [mutant.id for mutant in account.survivors(journal)],
        "unreached.txt": account.describe_unreached(journal, sources, Probes(sources)),
    }
    for name, lines in lists.items():
        (options.out / name).write_text("".join(f"{line}\n" for line in lines))
    _say(*account.describe_survivors(journal, sources, triage), *account.score(journal, triage), sep="\n")
    return 0


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tools.mechanical", description=description)
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="for the results; a run there is resumed")
    add("--seed", type=int, default=1)
    add("--count", type=positive, default=100, metavar="N", help="the size of the sample (default: 100)")
    add("--leave-out", type=Path, action="append", default=[], metavar="FILE", help="ids not to draw")
    add("--mutants", type=Path, metavar="FILE", help="ids to draw from, such as an earlier survivors.txt")
    add("--only", action="append", default=[], metavar="ID", help="these scenarios alone; takes globs")
    add("--jobs", type=positive, default=default_jobs("embedded"), metavar="N", help="scenarios at once")
    add("--triage", type=Path, default=Path(__file__).with_name("triage.yaml"), metavar="FILE")
    add("--report", action="store_true", help="play nothing, and print what DIR holds so far")
    return parser.parse_args()


def _sample(options: argparse.Namespace, sources: Sources, journal: Journal) -> None:
    from .population import list_mutants  # --report needs no mutmut

    population = list_mutants(sources)
    among = set(options.mutants.read_text().split() if options.mutants else population)
    for name in sorted(among.difference(population)):
        _say(f"The reference has changed, and {name} is no longer a mutant of it")
    left_out = {name for file in options.leave_out for name in file.read_text().split()}
    drawn = draw(among.intersection(population), options.seed, options.count, left_out)
    if not set(journal.mutants) <= set(drawn):
        raise ValueError(f"{options.out} holds another sample; give the same options, or a new --out")
    journal.note_sample(
        len(population), [population[name]() for name in drawn if name not in journal.mutants]
    )


def _hunt(options: argparse.Namespace, sources: Sources, journal: Journal) -> None:
    interrupt_once()
    try:
        with open_stage(sources, options.only, options.jobs) as stage:
            asyncio.run(Hunt(stage, journal, options.jobs, _say).run())
    except (UsageError, SuiteError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Interrupted. The same command goes on from here.")
    if unusable := sorted(set(stage.jobs) - set(journal.traces)):
        _say(f"Left out, since the unchanged reference did not pass them: {', '.join(unusable)}")


if __name__ == "__main__":
    sys.exit(main())
