"""Retired phrases of every API, each with the core form that it stands for."""

from collections.abc import Mapping

from sandbox_conformance.step_kit import Aliases

aliases = Aliases()

_FOREIGN_FINALIZER = "example.com/someone-else"


def _some(table: Mapping[str, str], count: str, kind: str) -> Mapping[str, str]:
    if int(count) == 0:
        raise ValueError("with 0 of them, this step is about nothing")
    return table


aliases.add(
    "{string} stands for a name of {int} characters with dashes from character {int} to {int}",
    "{0} stands for a name of {1} characters",
    {"dashes at": "{2} to {3}"},
)
aliases.add("{pool} that keeps {int} pod(s) warm", "{0} with {1} spares")
aliases.add("{object} asks for a pod", "{0} is created")
aliases.add("{int} {many} ask for a pod each", "{0} {1} are created at once")

aliases.add(
    "another controller adds a finalizer to {object}",
    "{0} is changed",
    {"metadata.finalizers[+]": _FOREIGN_FINALIZER},
)
aliases.add(
    "only that finalizer is left on {object}",
    "{0} has the fields",
    {"metadata.finalizers": f"[{_FOREIGN_FINALIZER}]"},
)
aliases.add(
    "{object} reports on its latest generation",
    "{0} has the fields",
    {"status.observedGeneration": "(same as metadata.generation)"},
)

aliases.add("the number of {kind} is {int}", "the cluster has {1} {0}")
aliases.add("all {int} {kind} report ready", "the cluster has {0} {1}, all ready", table=_some)
aliases.add("never more than {int} pod(s) exist(s)", "the cluster never has more than {0} pods")
aliases.add(
    "never more than {int} pod(s) is/are terminating", "the cluster never has more than {0} terminating pods"
)
aliases.add("never fewer than {int} pod(s) is/are ready", "the cluster never has fewer than {0} ready pods")
aliases.add(
    "no more than {int} pod(s) is/are ever created",
    "the cluster never has more than {0} pods, past or present",
)

aliases.add("the controller's timers have run out", "the controller has outlasted its timers")
aliases.add("{pods} cannot be deleted", "every write to delete {0} is refused with 500")
aliases.add("{object} cannot be written to", "every write to {0} is refused with 500")
aliases.add("the controller writes to no pod", "the controller sends no write to edit a pod")
aliases.add(
    "the controller writes to {object} at most {int} times", "the controller sends at most {1} writes to {0}"
)
