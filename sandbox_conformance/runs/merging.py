"""Joins the reports of shards into that of the whole run, or refuses them."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from ..errors import UsageError
from ..reports.escaping import one_line
from ..reports.model import Report
from . import verdict
from .shard_folders import ShardFolder

_Aspects = dict[str, Callable[[ShardFolder], Any]]

# The settings' digest covers some of the others too, so those come first and give the better message.
_ALWAYS_ALIKE: _Aspects = {
    "number of shards": lambda each: each.record["count"],
    "suite version": lambda each: each.report["suiteVersion"],
    "binary": lambda each: each.report["implementation"].get("digest"),
    "old build": lambda each: each.report["implementation"].get("oldDigest"),
    "kind of cluster": lambda each: each.report["cluster"]["kind"],
    "timing": lambda each: each.report["timing"],
    "settings": lambda each: each.report["digests"]["settings"],
    "known failures": lambda each: each.record["knownFailures"],
    "value of --repeat": lambda each: each.record["repeat"],
    "selection of scenarios": lambda each: {one["id"]: one["api"] for one in each.record["scenarios"]},
    "text of the scenarios, steps or suite": lambda each: each.report["digests"]["scenarios"],
}
# A shard that ended early may have got no further than the start of its cluster, or its canary.
_ALIKE_IF_COMPLETE: _Aspects = {
    "cluster's versions": lambda each: each.report["cluster"]["versions"],
    "APIs that the controller serves": lambda each: sorted(each.apis),
    "filtering": lambda each: (each.record["filtered"], each.record["wholeSpecification"]),
}


def merge(shards: Sequence[ShardFolder]) -> Report:
    """The report of the whole run. Raises UsageError unless these are all its shards, each once."""
    shards = sorted(shards, key=lambda each: each.index)
    complete = [each for each in shards if each.report["complete"]]
    model = min(complete or shards, key=lambda each: len(each.apis))
    _check_alike(shards, _ALWAYS_ALIKE)
    _check_alike(complete, _ALIKE_IF_COMPLETE)
    _check_alike(
        shards,
        {
            "claims": lambda each: sorted(claim for claim in each.claims if claim[0] in model.apis),
            "split of the scenarios": lambda each: {s["id"]: s["shard"] for s in each.record["scenarios"]},
        },
    )
    _check_each_once(shards)
    return _joined(shards, model)


def _check_alike(shards: Sequence[ShardFolder], aspects: _Aspects) -> None:
    for name, read in aspects.items():
        values = list(map(read, shards))
        # So that the message blames the odd one out.
        usual = max(values, key=values.count, default=None)
        for shard, value in zip(shards, values, strict=True):
            if value != usual:
                other = shards[values.index(usual)]
                raise UsageError(
                    f"{shard.path}: it differs from {other.path} in the {name}{_difference(value, usual)}; "
                    "run every shard with the same build, config and options"
                )


def _difference(own: Any, usual: Any) -> str:
    if isinstance(own, dict):
        words = ", ".join(key for key in own | usual if own.get(key) != usual.get(key))
    elif isinstance(own, list):
        odd = sorted(set(own) ^ set(usual))
        words = ", ".join(each if isinstance(each, str) else " ".join(each) for each in odd)
    elif isinstance(own, tuple) or "sha256:" in f"{own}{usual}":
        return ""
    else:
        words = f"{own} and {usual}"
    return f" ({one_line(words, 100)})"


def _check_each_once(shards: Sequence[ShardFolder]) -> None:
    for earlier, later in itertools.pairwise(shards):
        if earlier.index == later.index:
            raise UsageError(f"{later.path}: {later} is given twice, here and as {earlier.path}")
    owners: dict[str, ShardFolder] = {}
    for shard in shards:
        for name in shard.evidence:
            if (owner := owners.setdefault(name, shard)) is not shard:
                raise UsageError(f"{shard.path}: {name} is in {owner.path} too, so one is of another run")
    count, given = int(shards[0].record["count"]), {each.index for each in shards}
    if missing := [str(index) for index in range(1, count + 1) if index not in given]:
        which = (
            f"shard {missing[0]} is"
            if len(missing) == 1
            else f"shards {one_line(', '.join(missing), 60)} are"
        )
        raise UsageError(f"{shards[0].path}: it is {shards[0]}, and {which} missing")


def _joined(shards: Sequence[ShardFolder], model: ShardFolder) -> Report:
    """`model` is the shard that knows best which APIs the controller serves."""
    found = {entry["id"]: entry for each in shards for entry in each.report["scenarios"]}
    entries = [
        found[planned["id"]]
        for planned in model.record["scenarios"]
        if planned["api"] in model.apis or "startedAt" in found.get(planned["id"], {})
    ]
    troubles = [f"{each}: {each.report['message']}" for each in shards if not each.report["complete"]]
    record, report = model.record, model.report.copy()
    del report["shard"]
    report["result"] = verdict.run_result(entries, not troubles, record["filtered"])
    report["complete"], report["message"] = not troubles, "\n".join(troubles)
    report["filtered"] = record["filtered"]
    report["mergedShards"] = len(shards)
    report["startedAt"] = min(each.report["startedAt"] for each in shards)
    report["seconds"] = max(each.report["seconds"] for each in shards)
    report["features"] = verdict.statuses_of(record["features"], entries, record["wholeSpecification"])
    report["scenarios"] = entries
    if any("missingPermissions" in each.report for each in shards):
        lacking = {name for each in shards for name in each.report.get("missingPermissions", [])}
        report["missingPermissions"] = sorted(lacking)
    return report
