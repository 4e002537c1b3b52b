"""Steps that create and change the four kinds."""

import math
import time

from sandbox_conformance.apis.agent_sandbox import checks, manifests, wire
from sandbox_conformance.apis.agent_sandbox.manifests import SETTINGS
from sandbox_conformance.apis.agent_sandbox.wire import CLAIMS, POOLS, SANDBOXES, TEMPLATES
from sandbox_conformance.apis.tables import merged, nested, settings_patch
from sandbox_conformance.apis.values import read_rows
from sandbox_conformance.errors import SuiteError
from sandbox_conformance.history import key_of
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.transport import Obj
from sandbox_conformance.step_kit import (
    Eventually,
    Ref,
    Resource,
    Steps,
    World,
    accepts,
    gives_a_name,
)

steps = Steps("agent-sandbox")

_DEFAULTS = {POOLS: {"template": "template"}, CLAIMS: {"pool": "pool"}}


def settable(ref: Ref, table: dict[str, str]) -> None:
    read_rows(SETTINGS[ref.resource], table)


def _patch(world: World, resource: Resource, table: dict[str, str]) -> Obj:
    real = {key: world.key(text)[1] if key in manifests.REFERENCES else text for key, text in table.items()}
    return settings_patch(SETTINGS[resource], real)


def _manifest(world: World, resource: Resource, table: dict[str, str]) -> Obj:
    patch = _patch(world, resource, {**_DEFAULTS.get(resource, {}), **table})
    return merged(world.adapter.manifest(resource), patch)


@steps.when("{sandbox} is created", keys=SETTINGS[SANDBOXES])
@steps.when("{template} is created", keys=SETTINGS[TEMPLATES])
@steps.when("{pool} is created", keys=SETTINGS[POOLS])
@steps.when("{claim} is created", keys=SETTINGS[CLAIMS])
@accepts(settable)
def create(world: World, ref: Ref, table: dict[str, str]) -> None:
    """By default a claim names "the pool", and a pool has 0 replicas of "the template"."""
    world.create(ref.resource, world.key(ref), _manifest(world, ref.resource, table))


@steps.when("{sandbox} is changed", keys=SETTINGS[SANDBOXES])
@steps.when("{template} is changed", keys=SETTINGS[TEMPLATES])
@steps.when("{pool} is changed", keys=SETTINGS[POOLS])
@steps.when("{claim} is changed", keys=SETTINGS[CLAIMS])
@accepts(settable)
def change(world: World, ref: Ref, table: dict[str, str]) -> None:
    """In a list of labels, "key-" removes one."""
    world.patch(ref.resource, world.key(ref), _patch(world, ref.resource, table))


@steps.when("the shutdown of {object} is put off")
def put_off(world: World, ref: Ref) -> None:
    """By ten minutes, while there is still time."""
    due = wire.expiry(world.last_seen(ref)) or math.inf
    if time.time() < due:
        change(world, ref, {"shutdown": "in 600 seconds"})
    if time.time() >= due:
        raise SuiteError("the machine was too slow to put the shutdown off before it was due")


@steps.given("{sandbox} is ready", keys=SETTINGS[SANDBOXES])
@steps.given("{claim} is ready", keys=SETTINGS[CLAIMS])
@accepts(settable)
def create_ready(world: World, ref: Ref, table: dict[str, str]) -> None:
    if ref.resource == CLAIMS:
        world.rest()  # or the controller may not have seen the pool's members yet
    create(world, ref, table)
    world.judge(Eventually(ref, checks.ready))


@steps.when("{int} {kind} are created at once")
def create_many(world: World, count: int, resource: Resource) -> None:
    """Named "n1", "n2" and so on."""
    manifest = _manifest(world, resource, {}) if resource in SETTINGS else world.adapter.manifest(resource)
    world.create_all(resource, {world.key(f"n{number + 1}"): manifest for number in range(count)})


@steps.when("{sandbox} is created with the pod labels of {sandbox}")
def create_with_labels(world: World, ref: Ref, model: Ref) -> None:
    labels = {
        key: value
        for pod in wire.pods_of(world.state, world.get(model))
        for key, value in objects.labels(pod).items()
    }
    patch = nested("spec.podTemplate.metadata.labels", labels)
    world.create(SANDBOXES, world.key(ref), merged(world.adapter.manifest(SANDBOXES), patch))


@steps.when("any sandbox of {object} is deleted")
def delete_owned(world: World, ref: Ref) -> None:
    """The oldest that the claim or pool owns, or none if there is none."""
    for sandbox in wire.members(world.state, world.get(ref))[:1]:
        world.delete(SANDBOXES, key_of(sandbox))


@steps.given("{string} stands for the sandbox of {claim}")
@gives_a_name
def name_sandbox(world: World, alias: str, claim: Ref) -> None:
    world.judge(Eventually(claim, checks.bound))
    world.names[alias] = wire.bound_name(world.get(claim))
