"""Faults of the cluster for the sweep: nodes fail, admission refuses writes, and deletions cascade."""

import dataclasses
import re
from collections.abc import Iterator

from .plans import RESTART, Move, Plan
from .sweep import Sweep, Trouble, numbered, outage

QUOTA, WEBHOOK = "{} is refused by a quota", "{} is refused by a webhook"
_NODE_TROUBLES = (
    Move("node a is drained", hurried=True),
    Move("node a vanishes", hurried=True),
    Move("node a goes NotReady", "hold", undo=(Move("node a recovers"),)),
)


def mishaps(sweep: Sweep) -> Iterator[Trouble]:
    if any(move.text.startswith("node ") for move in sweep.moves):
        return
    for move in range(sweep.workload.scene, len(sweep.moves)):
        for each in _NODE_TROUBLES if "pods" in sweep.recording.present[move] else ():
            yield Trouble(move, (each,), frozenset(["node"]))
        for write, target in numbered(sweep.writes(move)):
            if not write.is_status:
                refusal = (QUOTA if write.does == "create" else WEBHOOK).format(target)
                yield Trouble(move, (Move(refusal, "fault"),), frozenset([target]))
        creates = dict.fromkeys(write.effect for write in sweep.writes(move) if write.does == "create")
        yield from (outage(move, effect, "by a quota") for effect in creates)
        if creates:
            # A real namespace never comes back, so a controller need not try again by itself.
            ending = Move("every write is refused by a terminating namespace", "hold", undo=(RESTART,))
            yield Trouble(move, (ending,), is_outage=True)


def cascades(sweep: Sweep) -> Iterator[Plan]:
    """Plans that repeat each of the workload's deletions with Foreground and with Orphan propagation.

    Each ends with its deletion: an orphan may have a name that the next move needs.
    """
    for index, move in enumerate(sweep.moves):
        if re.fullmatch(r'(the \w+|\w+ "[^"]+") is deleted', move.text):
            for policy in ("Foreground", "Orphan"):
                deletion = dataclasses.replace(move, table=(("propagation", policy),))
                yield sweep.plan_of(*sweep.moves[:index], deletion)
