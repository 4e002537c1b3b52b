"""The `merge` command."""

import argparse
from collections.abc import Callable
from pathlib import Path

from ..errors import UsageError


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    merge = add(
        "merge",
        help="join the shards of a run into one report",
        epilog="Exit codes: those of the whole run, or 2 if these are not its shards, each once.",
    )
    merge.add_argument("shards", nargs="+", type=Path, metavar="DIR", help="the --out of each `run --shard`")
    merge.add_argument("--out", type=Path, required=True, metavar="DIR", help="where the reports go")
    merge.set_defaults(command=_merge)


def _merge(arguments: argparse.Namespace) -> int:
    from ..plugin.allure_merging import JoinedResults
    from ..reports import text, write_reports
    from ..reports.folder import OutputFolder, withdraw_reports
    from ..runs import verdict
    from ..runs.merging import merge
    from ..runs.shard_folders import ShardFolder

    out: Path = arguments.out
    for path in arguments.shards:
        folder = path.parent if path.is_file() else path
        if out.exists() and folder.exists() and out.samefile(folder):
            raise UsageError(f"{out}: --out is one of the folders to merge; choose another")
    try:
        held = ShardFolder(out)
    except UsageError:
        withdraw_reports(out)
    else:
        raise UsageError(f"{out}: --out holds {held}; choose another folder")
    shards = [ShardFolder(path) for path in arguments.shards]
    report = merge(shards)
    allure = JoinedResults(shards, report)
    with OutputFolder.open(out, out) as merged:
        try:
            for name, path in (file for shard in shards for file in shard.evidence.items()):
                merged.write(name, path.read_bytes())
            allure.write(merged)
            write_reports(merged, report)
        except BaseException:
            merged.clear()
            raise
    print(text.summary(report, out))
    return verdict.exit_code(report["scenarios"], report["complete"])
