"""Mutants: the toy's controller with one bug each. A real API would name each of its scenarios here."""

import json
import sys

from typing_extensions import override

from .controller import Controller, Obj, main


class GrantsOnePodTwice(Controller):
    """Tickets that are served in one pass get the same pod."""

    @override
    def take(self, idle: list[Obj]) -> Obj | None:
        return super().take(idle.copy())


class NeverRefills(Controller):
    """Granted pods count as spares."""

    @override
    def wanted(self, rack: Obj, tickets: list[Obj]) -> int:
        return max(0, super().wanted(rack, tickets) - len(tickets))


class KeepsOldSpares(Controller):
    """A new image reaches only the pods that are created later."""

    @override
    def is_current(self, pod: Obj, rack: Obj) -> bool:
        return True


MUTANTS = {
    "grants-one-pod-twice": (GrantsOnePodTwice, ["toy-restart-keeps-pods"]),
    "never-refills": (NeverRefills, ["toy-pool-refills"]),
    "keeps-old-spares": (KeepsOldSpares, ["toy-new-image"]),
}

if __name__ == "__main__":
    if sys.argv[1] == "--list":
        listed = [
            {"name": name, "api": "toy", "bug": part.__doc__, "caught_by": ids}
            for name, (part, ids) in MUTANTS.items()
        ]
        print(json.dumps(listed))
    else:
        main(MUTANTS[sys.argv[1]][0])
