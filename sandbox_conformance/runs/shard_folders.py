"""Reads the output folder of one shard, and refuses one that is no shard's or is damaged."""

import os
from pathlib import Path

from ..errors import UsageError
from ..reports.escaping import one_line
from ..reports.reader import read_report
from . import verdict

_NOT_MERGED = {"mutants.json": "mutants", "explore.json": "explore"}


class ShardFolder:
    def __init__(self, path: Path) -> None:
        """`path` is the folder, or its report.json. Raises UsageError."""
        self.path = path.parent if path.is_file() else path
        for name, command in _NOT_MERGED.items():
            if (self.path / name).exists() and not (self.path / "report.json").exists():
                raise UsageError(
                    f"{self.path}: `{command}` wrote this, and only the shards of `run` are merged; "
                    f"each shard of `{command}` stands alone, with its own exit code"
                )
        self.report = read_report(path)
        if "shard" not in self.report:
            what = "is merged already" if "mergedShards" in self.report else "was run without --shard"
            raise UsageError(f"{self.path}: it is no shard: it {what}")
        self.record = self.report["shard"]
        self.index = int(self.record["index"])
        self.apis = {each["api"] for each in self.record["features"]}
        self.claims = {(each["api"], each["name"]) for each in self.record["features"] if each["claimed"]}
        self.evidence = self.files_in("evidence")
        if damage := self._damage():
            raise UsageError(f"{self.path}: the shard is damaged: {one_line(damage)}")

    def __str__(self) -> str:
        return f"shard {self.index} of {self.record['count']}"

    def files_in(self, folder: str) -> dict[str, Path]:
        """The files under a subfolder, by their names in the shard. CI may have dropped the ledger."""
        top = self.path / folder
        files = {}
        for path in [top, *sorted(top.rglob("*"))] if os.path.lexists(top) else []:
            # A link would bring a file of this machine into a report that is then published.
            if path.is_symlink() or not (path.is_dir() or path.is_file()) or not os.access(path, os.R_OK):
                raise UsageError(f"{path}: the shard is damaged: this is a link, or cannot be read")
            if path.is_file() and path != top and not path.name.startswith("."):
                files[path.relative_to(self.path).as_posix()] = path
        return files

    def _damage(self) -> str:
        report, planned = self.report, self.record["scenarios"]
        if not {"scenarios", "settings"} <= report.get("digests", {}).keys():
            return "it lacks its digests"
        if max([self.index, *(each["shard"] for each in planned)]) > self.record["count"]:
            return f"it speaks of more than its {self.record['count']} shards"
        if len({each["id"] for each in planned}) < len(planned):
            return "its plan has a scenario twice"
        due = {(s["id"], s["api"]) for s in planned if s["shard"] == self.index and s["api"] in self.apis}
        held = {(entry["id"], entry["api"]) for entry in report["scenarios"]}
        if due - held:
            return f"it has no outcome for {min(due - held)[0]}"
        if held - due:
            return f"{min(held - due)[0]} is not of its share"
        for entry in report["scenarios"]:
            is_claimed = all((entry["api"], name) in self.claims for name in entry["features"])
            if is_claimed and not entry["deciding"]:
                return f"{entry['id']} is claimed, and yet does not decide"
            if lost := [name for name in entry.get("evidence", []) if name not in self.evidence]:
                return f"{lost[0]} is missing"
        if report["result"] != verdict.run_result(report["scenarios"], report["complete"], filtered=True):
            return f"its outcomes do not give its result, {report['result']}"
        return ""
