"""The types of report.json, key for key. schemas/report.schema.json publishes the same."""

from typing import Any, Literal, NotRequired, TypedDict

from ..engine.results import Outcome, Result

SCHEMA_VERSION = 1

RunResult = Literal["conformant", "partial", "nonconformant", "undecided"]
Support = Literal["supported", "unsupported", "partial", "undecided", "skipped"]


class KnownFailureStatus(TypedDict):
    reason: str
    where: str
    status: Literal["matches", "differs", "passes", "unjudged"]


class Entry(Result):
    deciding: bool
    unclaimed: NotRequired[list[str]]
    """The scenario's features that are not claimed."""
    rerun: str
    source: NotRequired[str]
    """FILE:LINE of the scenario."""
    manifestsDigest: NotRequired[str]
    """For a scenario of the user's own: a digest of the manifests that its steps apply."""
    links: NotRequired[list[str]]
    """Links to upstream discussion of the scenario."""
    tags: NotRequired[list[str]]
    """The user's own tags, without the @."""
    knownFailure: NotRequired[KnownFailureStatus]
    evidence: NotRequired[list[str]]
    runs: NotRequired[list[Outcome]]
    """The outcome of each repetition. The entry itself is the worst of them."""
    coreBreaches: NotRequired[int]
    """How many of the repetitions broke a core invariant."""
    flaky: NotRequired[bool]
    """Whether the repetitions disagree, or the config lists the scenario as `intermittent`."""


class FeatureStatus(TypedDict):
    api: str
    name: str
    summary: str
    claimed: bool
    support: Support
    passed: int
    failed: int
    total: int
    scenarios: NotRequired[list[str]]
    """The ids of the scenarios that the counts cover."""


class FeatureScope(TypedDict):
    """What it takes, besides the entries, to give a feature its status."""

    api: str
    name: str
    summary: str
    claimed: bool
    implies: list[str]
    size: int
    """How many scenarios have this feature alone, whether selected or not."""


class PlannedScenario(TypedDict):
    id: str
    api: str
    shard: int


class ShardRecord(TypedDict):
    """Which shard a report is of. All keys but `index` describe the whole run."""

    index: int
    count: int
    repeat: int
    knownFailures: str
    """A digest of the config's known failures."""
    filtered: bool
    wholeSpecification: bool
    features: list[FeatureScope]
    """Those of the APIs that the controller serves, once the canary has shown which."""
    scenarios: list[PlannedScenario]
    """The whole selection, as it was before the canary."""


class Report(TypedDict):
    schemaVersion: int
    suiteVersion: str
    result: RunResult
    complete: bool
    message: str
    filtered: bool
    startedAt: str
    seconds: float
    implementation: dict[str, str]
    digests: NotRequired[dict[str, str]]
    """Digests of the `scenarios` and the `settings`, by which `review` knows that it may reuse the report."""
    reference: NotRequired[bool]
    """Whether the run judged the suite's own reference controller, or a mutant of it."""
    cluster: dict[str, Any]
    timing: dict[str, float]
    features: list[FeatureStatus]
    scenarios: list[Entry]
    missingPermissions: NotRequired[list[str]]
    attached: NotRequired[bool]
    """Whether this was a debugging run (--attach), which certifies nothing."""
    shard: NotRequired[ShardRecord]
    mergedShards: NotRequired[int]
    """How many shards `merge` made the report of."""
