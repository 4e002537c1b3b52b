"""Which Then phrases and invariants have been seen to fail. One that never fails may check nothing."""

import functools
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ..apis import ADAPTERS, CORE, DEFAULT_APIS
from ..engine.scenario import Scenario, Step
from ..engine.vocabulary import BoundStep, Vocabulary
from ..reports.model import Entry
from .jobs import Job


@dataclass(frozen=True)
class Check:
    """A Then phrase or an invariant, which some mutant must be seen to fail.

    A shared phrase reads each API through its adapter, so it is a separate check for each API that uses it.
    """

    kind: Literal["then", "invariant"]
    api: str | None
    """None for a shared phrase that no scenario uses."""
    name: str

    def __str__(self) -> str:
        what = f"the phrase {self.name!r}" if self.kind == "then" else f"the invariant {self.name}"
        return f"{what} of {self.api}" if self.api else what


def owed_checks(scenarios: Sequence[Scenario], exhausted: Collection[str]) -> list[Check]:
    """The checks that no further pair could prove. `exhausted` are the ids that met all their mutants."""
    return [check for check, ids in _chances(scenarios).items() if ids and ids.issubset(exhausted)]


def find_proofs(catches: Iterable[tuple[Job, Entry]]) -> dict[Check, list[Job]]:
    proofs: dict[Check, list[Job]] = {}
    for job, entry in catches:
        for check in dict.fromkeys(_failed_checks(job.scenario, entry)):
            proofs.setdefault(check, []).append(job)
    return proofs


def _chances(scenarios: Sequence[Scenario]) -> dict[Check, set[str]]:
    """For each check, the ids of the scenarios that use it. For an unused check, of all that might have."""
    chances: dict[Check, set[str]] = {}
    for scenario in scenarios:
        for check in _checks_in(scenario):
            chances.setdefault(check, set()).add(scenario.id)
    used = {
        (check.kind, api, check.name.partition(": ")[0]) for check in chances for api in (check.api, None)
    }
    for check in _defined_checks(dict.fromkeys(scenario.api for scenario in scenarios)):
        if (check.kind, check.api, check.name) not in used:
            chances[check] = {scenario.id for scenario in scenarios if check.api in (None, scenario.api)}
    return chances


def _defined_checks(apis: Iterable[str]) -> Iterator[Check]:
    """Yields the Then phrases and invariants that these APIs define.

    An API beyond the defaults answers for a shared phrase only if its scenarios use it.
    """
    for api in apis:
        for definition in _vocabulary(api).definitions:
            is_shared = definition.is_bundled and api in DEFAULT_APIS
            if definition.kind == "then" and (definition.api == api or is_shared):
                yield Check("then", definition.api, definition.phrase)
        for invariant in ADAPTERS[api].invariants:
            yield Check("invariant", api, invariant.name)


def _checks_in(scenario: Scenario) -> Iterator[Check]:
    yield from (_phrase(scenario, step) for step in scenario.steps if step.kind == "then")
    for invariant in ADAPTERS[scenario.api].invariants:
        if invariant.feature in (CORE, *scenario.features):
            yield Check("invariant", scenario.api, invariant.name)


def _failed_checks(scenario: Scenario, entry: Entry) -> Iterator[Check]:
    """Yields every check that failed in the entry.

    A broken invariant is reported in place of a step that failed with it, but both have then failed.
    """
    failure = entry["failure"]
    reported = [failure["where"]] if failure["kind"] == "invariant" else []
    for name in [*reported, *entry.get("coreInvariants", [])]:
        yield Check("invariant", scenario.api, name)
    for step, record in zip(scenario.steps, entry["steps"], strict=True):
        if step.kind == "then" and record["status"] == "failed":
            yield _phrase(scenario, step)


def _phrase(scenario: Scenario, step: Step) -> Check:
    return Check("then", scenario.api, _name_in(scenario.api, step))


@functools.cache
def _name_in(api: str, step: Step) -> str:
    return check_name(_vocabulary(api).bind(step))


def check_name(step: BoundStep) -> str:
    """The name of a Then's check: its phrase, and the variant if its words choose among several checks."""
    return step.definition.phrase + (f": {step.variant}" if step.variant else "")


_vocabulary = functools.cache(Vocabulary)
