"""Calls a step's function, and sees to it that a Then step has checked something."""

import contextlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..errors import SuiteError
from .accepting import refs
from .asserting import failed_assertion
from .reach import Reach
from .reading import Reading
from .scenario import StepKind
from .stops import CutShort, Unmet
from .thens import Then, noting_thens
from .vocabulary import BoundStep
from .world import World

_NEVER = {"never", "Never"}
_EVENTUALLY = {"eventually", "Eventually"}


def perform(step: BoundStep, kind: StepKind, world: World, fixtures: Mapping[str, object]) -> None:
    step = replace(step, values=list(map(world.edit.resolved, step.values)))
    known, reach = len(world.expect.taken), None
    if kind == "then":
        world.lookups.note(refs(step.values))
    if kind == "then" and not step.definition.is_bundled:
        reach = Reach(step.definition.function, fixtures.values())
        _perform_users_then(step, world, fixtures, reach)
    elif observed := _call(step, world, fixtures, Reading(kind == "then")):  # our own steps never assert
        raise SuiteError(f"an assertion failed outside any Then step of your own: {observed}")
    if kind == "then" and len(world.expect.taken) == known and not (reach and reach.can_raise):
        why = "it called neither eventually nor never, and has no assert"
        raise SuiteError(f"the step {step.definition.phrase!r} cannot fail: {why}")


def refuse_dropped(made: Iterable[Then], judged: Iterable[Then]) -> None:
    if set(made) - set(judged):
        raise SuiteError("an Eventually or a Never was made, but no step returned it, so nothing judged it")


def _perform_users_then(step: BoundStep, world: World, fixtures: Mapping[str, object], reach: Reach) -> None:
    reading = Reading(True, from_start=bool(reach.names & _NEVER and not reach.names & _EVENTUALLY))
    is_plainly_a_check = reach.can_raise or reach.names & (_NEVER | _EVENTUALLY)
    with world.lookups.noting_misses(), contextlib.nullcontext() if is_plainly_a_check else reach.following():
        if observed := _call(step, world, fixtures, reading):
            raise Unmet(observed)
        if reading.passed_over and _call(
            step, world, fixtures, Reading(True, from_start=True, is_second=True)
        ):
            raise CutShort('the step\'s asserts and its "never" mean different pods; make it two steps')


def _call(step: BoundStep, world: World, fixtures: Mapping[str, object], reading: Reading) -> str | None:
    """Calls the step's function and judges the Thens that it returns. Returns a failed assert's message."""
    world.reading = reading
    try:
        with noting_thens() as made:
            returned = step.definition.function(world, *step.values, **step.keywords, **fixtures)
        for then in _thens(returned):
            world.judge(then)
    except BaseException as error:
        if observed := failed_assertion(error):
            return observed
        raise
    finally:
        world.reading = Reading()
    refuse_dropped(made, [*world.expect.taken, *reading.passed_over])
    return None


def _thens(returned: object) -> list[Then]:
    if returned is None:
        return []
    thens: list[Any] = returned if isinstance(returned, list) and returned else [returned]
    if not all(isinstance(each, Then) for each in thens):
        raise SuiteError(
            f"a step returned {returned!r}, which decides nothing; use assert or world.eventually"
        )
    return thens
