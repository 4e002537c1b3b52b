"""Calls a step's function, and sees to it that a Then step has checked something."""

from collections.abc import Mapping
from typing import Any

from ..errors import SuiteError
from .accepting import refs
from .asserting import failed_assertion
from .reach import Reach
from .scenario import StepKind
from .stops import Unmet
from .thens import Then, noting_thens
from .vocabulary import BoundStep
from .world import World


def perform(step: BoundStep, kind: StepKind, world: World, fixtures: Mapping[str, object]) -> None:
    function = step.definition.function
    reach = None if step.definition.is_bundled else Reach(function, fixtures.values())
    known = len(world.expect.taken)
    world.in_then, world.selects_from_start = kind == "then", bool(reach and reach.names & {"never", "Never"})
    try:
        for ref in refs(step.values):
            world.key(ref)  # so that it is known to be asked about
        with noting_thens() as made:
            returned = function(world, *step.values, **step.table, **fixtures)
        for then in _thens(returned):
            world.judge(then)
    except BaseException as error:
        if not (observed := failed_assertion(error)):
            raise
        if kind == "then" and reach:  # our own steps never assert
            raise Unmet(observed) from None
        raise SuiteError(f"an assertion failed outside any Then step of your own: {observed}") from None
    finally:
        world.in_then = world.selects_from_start = False
    taken = world.expect.taken[known:]
    if any(then not in taken for then in made):
        raise SuiteError(f"{_place(step)} makes an Eventually or a Never that it does not return")
    if kind == "then" and not taken and not (reach and reach.can_raise):
        raise SuiteError(
            f"{_place(step)} cannot fail: it called neither eventually nor never, and has no assert"
        )


def _thens(returned: object) -> list[Then]:
    thens: list[Any] = (
        returned if isinstance(returned, list) and returned else [] if returned is None else [returned]
    )
    if not all(isinstance(each, Then) for each in thens):
        raise SuiteError(
            f"a step returned {returned!r}, which decides nothing; use assert or world.eventually"
        )
    return thens


def _place(step: BoundStep) -> str:
    return f"the step {step.definition.phrase!r}"
