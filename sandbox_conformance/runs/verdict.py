"""Turns the scenarios' outcomes into the run's result and exit code."""

from collections.abc import Sequence
from typing import cast

from ..apis import CORE
from ..engine.catalog import is_specified, source_of
from ..engine.results import Result
from ..reports.model import Entry, FeatureScope, FeatureStatus, RunResult, Support
from .digests import manifests_digest
from .jobs import Job
from .plan import RunPlan

PASSED, FAILED, BAD_USAGE, NO_JUDGEMENT = 0, 1, 2, 3

_UNJUDGED = ("error", "inconclusive")


def entry_for(plan: RunPlan, job: Job, result: Result) -> Entry:
    deciding = plan.decides(job.scenario) or "coreInvariants" in result
    entry = cast(Entry, {**result, "deciding": deciding, "rerun": plan.rerun.command(job)})
    if unclaimed := [name for name in result["features"] if name not in plan.claims[result["api"]]]:
        entry["unclaimed"] = unclaimed
    entry["source"] = source_of(job.scenario)
    if "startedAt" in result and not is_specified(job.scenario):
        entry["manifestsDigest"] = manifests_digest(job.scenario)
    if job.scenario.links:
        entry["links"] = list(job.scenario.links)
    if job.scenario.tags:
        entry["tags"] = list(job.scenario.tags)
    known = plan.known_failures.get(job.scenario.id)
    if known and known.intermittent:
        entry["flaky"] = True  # so that `compare` reads no luck as a fix
    if known and not (known.intermittent and result["outcome"] == "passed"):
        entry["knownFailure"] = {"reason": known.reason, "where": known.where, "status": "unjudged"}
        if result["outcome"] == "passed":
            entry["knownFailure"]["status"] = "passes"
        elif failure := result.get("failure"):
            also_broken = set(result.get("coreInvariants", [])) - {known.invariant, *known.also_breaks}
            alike = failure["where"] == known.where and not also_broken
            entry["knownFailure"]["status"] = "matches" if alike else "differs"
    return entry


def fails_build(entry: Entry) -> bool:
    if "knownFailure" in entry:
        return entry["knownFailure"]["status"] in ("passes", "differs")
    return entry["deciding"] and entry["outcome"] == "failed"


def exit_code(entries: Sequence[Entry], complete: bool) -> int:
    if any(map(fails_build, entries)):
        return FAILED
    return PASSED if _is_judged(entries, complete) else NO_JUDGEMENT


def run_result(entries: Sequence[Entry], complete: bool, filtered: bool) -> RunResult:
    outcomes = {entry["outcome"] for entry in entries if entry["deciding"]}
    if "failed" in outcomes:
        return "nonconformant"
    if not _is_judged(entries, complete):
        return "undecided"
    return "partial" if filtered or "skipped" in outcomes else "conformant"


def _is_judged(entries: Sequence[Entry], complete: bool) -> bool:
    outcomes = {entry["outcome"] for entry in entries if entry["deciding"]}
    return complete and outcomes.isdisjoint(_UNJUDGED) and not outcomes.isdisjoint(("passed", "failed"))


def feature_statuses(plan: RunPlan, entries: Sequence[Entry]) -> list[FeatureStatus]:
    return statuses_of(feature_scopes(plan), entries, plan.has_whole_specification and not plan.share)


def feature_scopes(plan: RunPlan) -> list[FeatureScope]:
    return [
        FeatureScope(
            api=api,
            name=name,
            summary=feature.summary,
            claimed=name in plan.claims[api],
            implies=sorted(feature.implies),
            size=sum(s.api == api and s.features == (name,) for s in plan.catalog.scenarios),
        )
        for api in plan.apis
        for name, feature in plan.catalog.features_of(api).items()
    ]


def statuses_of(
    features: Sequence[FeatureScope], entries: Sequence[Entry], has_whole_specification: bool
) -> list[FeatureStatus]:
    statuses = []
    for feature in features:
        api, name = feature["api"], feature["name"]
        claims = {each["name"] for each in features if each["api"] == api and each["claimed"]}
        own = [each for each in entries if each["api"] == api and _speaks_of(feature, each, entries, claims)]
        outcomes = [entry["outcome"] for entry in own]
        ran = sum(entry["features"] == [name] for entry in own)
        if own:
            status = FeatureStatus(
                api=api,
                name=name,
                summary=feature["summary"],
                claimed=feature["claimed"],
                support=_support(outcomes, is_whole=ran == feature["size"] and has_whole_specification),
                passed=outcomes.count("passed"),
                failed=outcomes.count("failed"),
                total=len(own),
                scenarios=[entry["id"] for entry in own],
            )
            statuses.append(status)
    return statuses


def _speaks_of(feature: FeatureScope, entry: Entry, entries: Sequence[Entry], claims: set[str]) -> bool:
    """Whether the scenario counts towards the feature's status.

    A scenario of two features does not count for one if the other, unclaimed, is skipped or fails alone.
    """
    if feature["name"] == CORE and "coreInvariants" in entry:
        return True
    names = {feature["name"], *feature["implies"]}
    if not names.intersection(entry["features"]):
        return False
    others = set(entry["features"]) - names - claims
    if others and entry["outcome"] == "skipped":
        return False
    alone = (e for e in entries if e["api"] == entry["api"] and len(e["features"]) == 1)
    return not (others and any(e["features"][0] in others and e["outcome"] == "failed" for e in alone))


def _support(outcomes: Sequence[str], is_whole: bool) -> Support:
    if "failed" in outcomes:
        return "unsupported"
    if any(outcome in _UNJUDGED for outcome in outcomes):
        return "undecided"
    if "passed" not in outcomes:
        return "skipped"
    return "supported" if is_whole and "skipped" not in outcomes else "partial"
