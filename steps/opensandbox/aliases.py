"""Retired phrases of OpenSandbox, each with the core form that it stands for."""

from collections.abc import Mapping

from sandbox_conformance.apis.opensandbox import wire
from sandbox_conformance.step_kit import Aliases, as_cell

aliases = Aliases("opensandbox")

_IMAGE = "spec.containers[0].image"
_IDENTITY = f'metadata.labels["{wire.NAME_LABEL}"]'


def _restart_rows(table: Mapping[str, str], pool: str, count: str) -> dict[str, str]:
    return {f"restart {key}": text for key, text in table.items()}


def _task_counts(table: Mapping[str, str], sandbox: str) -> dict[str, str]:
    return {f"{key} tasks": text for key, text in table.items()}


def _images_in_turn(table: Mapping[str, str], sandbox: str, images: str) -> dict[str, str]:
    return {_IMAGE: f"(in turn {', '.join(map(as_cell, images[1:-1].split(', ')))})", **table}


aliases.add(
    "{int} {adjective} sandboxes ask for {int} pod(s) each",
    "{0} {1} sandboxes are created at once",
    {"spec.replicas": "{2}"},
)
aliases.add("{sandbox} is asked to resume", "{0} is changed", {"spec.pause": "false"})
aliases.add("{sandbox} gets a new commit Job", "{0} has at least 1 open commit Job")
aliases.add("{sandbox} gets no snapshot", "{0} never has any snapshot")

aliases.add(
    "{pods} is/are marked for eviction", "{0} is changed", {f'metadata.labels["{wire.EVICT_LABEL}"]': '""'}
)
aliases.add(
    "the {int} idle pod(s) of {pool} run(s) {word}",
    "{1} has {0} unheld pods",
    {_IMAGE: "{2}", f'metadata.labels["{wire.REVISION_LABEL}"]': "(same as status.revision of {1})"},
)
aliases.add("the pods of {sandbox} run {string}", "every pod of {0} has the fields", table=_images_in_turn)
aliases.add("the pods of {pool} carry its name label", "the pods of {0} carry its identity label")
aliases.add("an idle pod carries an identity label", "an idle pod has the fields", {_IDENTITY: "(present)"})
aliases.add("no idle pod carries an identity label", "no idle pod has the fields", {_IDENTITY: "(present)"})

aliases.add("{pool} offers 1 pod with", "{0} with 1 ready pod")
aliases.add("{sandbox} asks any pool for {int} pod(s)", "{0} asks for {1} pods", {"pool": "*"})
aliases.add(
    "{pool} is chosen for {sandbox}", "{1} has the fields", {"spec.poolRef": "(same as metadata.name of {0})"}
)
aliases.add("no pool is ever chosen for {sandbox}", "{0} never has the fields", {"spec.poolRef": '(not "*")'})

aliases.add(
    "{pool} that recycles its {int} pod(s) by restart",
    "{0} with {1} ready pods",
    {"recycle": "Restart", "sidecar": "logger"},
    _restart_rows,
)
aliases.add("container {string} is slow to restart", "the containers called {0} are slow to restart")
aliases.add("the slow containers restart", "the containers finish restarting")
aliases.add("containers ignore every command", "the containers ignore every command")
aliases.add("containers ignore their first command", "the containers ignore their first command")

aliases.add("{sandbox} is running {int} task(s)", "{0} is ready with {1} tasks")
aliases.add("{sandbox} counts its tasks", "{0} reports", table=_task_counts)
aliases.add("tasks are slow to stop", "the executors are slow to stop tasks")
aliases.add("the tasks finish stopping", "the executors finish stopping tasks")
