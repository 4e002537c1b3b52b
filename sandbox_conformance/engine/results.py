"""What became of one scenario. These are the records of report.json, key for key."""

from dataclasses import dataclass, field
from typing import Literal, NotRequired, TypedDict

from .scenario import Scenario

Outcome = Literal["passed", "failed", "inconclusive", "error", "skipped"]
LAST_OUTPUT = ". Its last output:"
"""Ends the first line of a message whose further lines are the controller's log."""


class StepResult(TypedDict):
    keyword: str
    text: str
    table: NotRequired[list[list[str]]]
    status: Literal["passed", "failed", "error", "skipped"]
    at: NotRequired[float]
    seconds: NotRequired[float]


Condition = Literal["ready", "unready", "ending", "exists", "gone", "elided"]


class LaneSpan(TypedDict):
    """An object's state, from `at` until the lane's next span."""

    at: float
    state: Condition
    text: str
    holders: NotRequired[list[str]]
    idle: NotRequired[bool]


class Lane(TypedDict):
    kind: str
    name: str
    alias: NotRequired[str]
    """What the scenario calls the object, where that is not its name."""
    spans: list[LaneSpan]


class Mark(TypedDict):
    at: float
    lane: NotRequired[int]


class InjectedFault(TypedDict):
    description: str
    fired: int
    hits: list[Mark]
    """An evenly spaced sample of the fault's hits, with the first and the last."""


class Timeline(TypedDict):
    seconds: float
    lanes: list[Lane]
    omitted: int
    """How many objects have no lane."""
    faults: list[InjectedFault]
    write: NotRequired[Mark]


class Failure(TypedDict):
    kind: Literal["given", "when", "then", "invariant", "crash"]
    where: str
    """The step's text, or the invariant's name."""
    promise: str
    expected: str
    observed: str
    write: NotRequired[str]
    """The request that broke the promise, without its body."""
    body: NotRequired[str]
    """That request's body, unless it is protobuf."""
    changed: NotRequired[list[str]]
    """What that request did: to which object, and then to each field."""
    refused: NotRequired[list[str]]
    """The controller's last requests that the cluster itself refused."""
    names: NotRequired[dict[str, str]]
    """Objects' real names, by what the scenario calls them."""
    manifests: NotRequired[str]
    """The scenario's own writes, as YAML."""
    at: float
    events: list[str]
    log: list[str]
    timeline: NotRequired[Timeline]


class Measurement(TypedDict):
    p50: float
    p99: float
    samples: list[float]
    limits: NotRequired[dict[str, float]]


class LoadFigures(TypedDict):
    """A load's shape, and what came of it if any claim was made."""

    nodes: int
    pool: int
    rate: float
    seconds: float
    claims: NotRequired[int]
    offeredRate: NotRequired[float]
    writesPerClaim: NotRequired[float]
    writes: NotRequired[dict[str, int]]
    """The controller's writes since the first claim, by verb and resource. Events and Leases are left out."""
    limitedBy: NotRequired[list[str]]
    """Each sign that the suite or the machine was the limit."""


class Result(TypedDict):
    id: str
    api: str
    features: list[str]
    title: str
    promise: str
    outcome: Outcome
    seconds: float
    message: str
    startedAt: NotRequired[float]
    steps: list[StepResult]
    failure: NotRequired[Failure]
    coreInvariants: NotRequired[list[str]]
    """The core invariants that broke. They fail core whichever feature the scenario belongs to."""
    measurements: NotRequired[dict[str, Measurement]]
    load: NotRequired[LoadFigures]


@dataclass
class Finished:
    result: Result
    evidence: dict[str, str] = field(default_factory=dict)
    """The contents of the evidence files by name, for a scenario that did not pass."""
    missing_permissions: list[str] = field(default_factory=list)


def unrun(scenario: Scenario, outcome: Outcome, message: str) -> Result:
    steps = [StepResult(keyword=step.keyword, text=step.text, status="skipped") for step in scenario.steps]
    for record, step in zip(steps, scenario.steps, strict=True):
        if step.table:
            record["table"] = [list(row) for row in step.table]
    return Result(
        id=scenario.id,
        api=scenario.api,
        features=list(scenario.features),
        title=scenario.title,
        promise=scenario.promise,
        outcome=outcome,
        seconds=0.0,
        message=message,
        steps=steps,
    )


def not_run(trouble: str) -> str:
    """The message of a scenario that the run did not get to."""
    return "not run: " + trouble.partition("\n")[0].removesuffix(LAST_OUTPUT)


def percentile(samples: list[float], percent: int) -> float:
    """The percentile of the samples, by the nearest-rank method."""
    return sorted(samples)[-(-len(samples) * percent // 100) - 1]
