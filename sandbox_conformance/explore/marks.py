"""Plans in which a stranger gives an object a label, an annotation, a finalizer and an owner."""

from collections.abc import Iterator

from ..apis.strangers import KEY, KIND, NAME
from ..engine.scenario import OTHER_NAMESPACE
from .plans import LIFT, Move, Plan, Table
from .sweep import Sweep, hold

STRANGER = f'{KIND} "{NAME}"'
STRANGER_COMES = Move(f"{STRANGER} is created", hurried=True)


def owned_by_stranger(controls: bool) -> Table:
    reference = f"metadata.ownerReferences[name={NAME}]"
    return (
        (f"{reference}.apiVersion", "v1"),
        (f"{reference}.kind", KIND),
        (f"{reference}.uid", f"(same as metadata.uid of {STRANGER})"),
        *[(f"{reference}.controller", "true")] * controls,
    )


_MARKS = (
    (f'metadata.labels["{KEY}"]', "kept"),
    (f'metadata.annotations["{KEY}"]', "kept"),
    ("metadata.finalizers[+]", KEY),
    *owned_by_stranger(controls=False),
)


def marking_plans(sweep: Sweep) -> Iterator[Plan]:
    """Plans that mark the objects of each kind that the controller edits or deletes after a move."""
    moves, present = sweep.moves, sweep.recording.present
    # An owner in another namespace counts as gone.
    if any(name.startswith(OTHER_NAMESPACE) for move in moves for name in move.names):
        return
    for index, move in enumerate(moves):
        scene, rest = (*moves[:index], STRANGER_COMES), moves[index : index + 2]
        if any(each.role != "action" for each in rest):
            continue
        writes = [write for write in sweep.writes(index) if write.does != "create"]
        for kind in dict.fromkeys(write.kind for write in writes):
            if marks := _marks(present[index].get(kind, [])):
                yield sweep.plan_of(*scene, *marks, *rest)
                yield sweep.plan_of(*scene, hold(kind), *marks, *rest, LIFT)
        # The write was made from a version without the marks, and lands on one with them.
        for effect, kind in dict.fromkeys(
            (each.effect, each.kind) for each in writes if each.does == "change"
        ):
            if marks := _marks(present[index + 1].get(kind, [])):
                held = Move(f"every write to {effect} is held back", "hold")
                yield sweep.plan_of(*scene, held, move, *marks, LIFT)


def _marks(phrases: list[str]) -> list[Move]:
    return [Move(f"{phrase} is changed", table=_MARKS, obstructs=True) for phrase in phrases]
