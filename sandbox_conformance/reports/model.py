"""report.json, key for key. schemas/report.schema.json publishes the same."""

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
    rerun: str
    tags: NotRequired[list[str]]
    """The user's own, without the @."""
    knownFailure: NotRequired[KnownFailureStatus]
    evidence: NotRequired[list[str]]
    runs: NotRequired[list[Outcome]]
    """One for each repetition. The entry itself is the worst of them."""
    flaky: NotRequired[bool]


class FeatureStatus(TypedDict):
    api: str
    name: str
    summary: str
    claimed: bool
    support: Support
    passed: int
    failed: int
    total: int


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
    reference: NotRequired[bool]
    """The suite's own reference controller was judged, or a mutant of it."""
    cluster: dict[str, Any]
    timing: dict[str, float]
    features: list[FeatureStatus]
    scenarios: list[Entry]
    missingPermissions: NotRequired[list[str]]
    attached: NotRequired[bool]
    """A debugging run, which certifies nothing."""
