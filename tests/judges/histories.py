"""Writes small histories by hand, with no server. Import it as `from .histories import History`."""

import time

import pytest

from sandbox_conformance.apis.goals import first_shortfall
from sandbox_conformance.apis.tables import merged
from sandbox_conformance.gateway import Call
from sandbox_conformance.history import Change, State, find_breaches
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import Target

NAMESPACE = "n"
READY = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}
UNREADY = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}]}}
FAILED = {"status": {"phase": "Failed", "conditions": []}}
TERMINATING = {"metadata": {"deletionTimestamp": "2020-01-01T00:00:00Z"}}


def spec(**fields):
    return {"spec": fields}


def labelled(labels):
    return {"metadata": {"labels": labels}}


def in_seconds(seconds):
    return objects.timestamp(time.time() + seconds)


class History:
    """Each write makes the next version, a millisecond after the last. `by` is "controller" or another."""

    def __init__(self):
        self.changes = []
        self.now = time.monotonic()
        self._latest = {}

    def put(self, resource, name, *patches, by="controller", namespace=NAMESPACE):
        """Creates the object, or changes it by JSON merge patches. A namesake gets a UID of its own."""
        before = self.get(resource, name, namespace)
        version = len(self.changes) + 1
        metadata = {"name": name, "namespace": namespace, "uid": f"uid-{version}"}
        after = before or {"kind": resource.kind, "metadata": metadata, "spec": {}}
        for patch in patches:
            after = merged(after, patch)
        generation = objects.dig(before, "metadata", "generation", default=0)
        generation += after["spec"] != objects.dig(before, "spec")
        after = merged(after, {"metadata": {"resourceVersion": str(version), "generation": generation}})
        return self._record(resource, before, after, "patch" if before else "create", by)

    def remove(self, resource, name, by="controller", namespace=NAMESPACE):
        return self._record(resource, self.get(resource, name, namespace), None, "delete", by)

    def wait(self, seconds):
        self.now += seconds
        return self

    def get(self, resource, name, namespace=NAMESPACE):
        return self._latest.get((resource, namespace, name))

    def owner(self, resource, name, namespace=NAMESPACE):
        """The patch that makes that object the controlling owner."""
        uid = objects.uid(self.get(resource, name, namespace))
        reference = {"kind": resource.kind, "name": name, "uid": uid, "controller": True}
        return {"metadata": {"ownerReferences": [reference]}}

    @property
    def state(self):
        state = State()
        for change in self.changes:
            state.apply(change)
        return state

    def breaches(self, invariants):
        """What each broken invariant observed, by its name."""
        return {each.invariant.name: each.observed for each in find_breaches(self.changes, invariants)}

    def _record(self, resource, before, after, verb, by):
        self.now += 0.001
        change = Change(len(self.changes) + 1, self.now, resource, before, after)
        namespace, name = objects.namespace(change.obj), objects.name(change.obj)
        if by == "controller":
            target = Target(resource.group, resource.version, resource.plural, namespace, name)
            change.call = Call(self.now, verb, target.path, target, "", ended=self.now, status=200)
        self.changes.append(change)
        self._latest[resource, namespace, name] = after
        return self


def cases(**table):
    """Histories are written when their test runs, so that collecting stays quick."""
    return pytest.mark.parametrize("write", table.values(), ids=table)


def observed_by_goal(adapter, history, name, *features):
    """What the adapter's goal observes, without its name and the object's."""
    [goal] = (each for each in adapter.goals if each.name == name)
    observed = first_shortfall(history.state, [goal], ("core", *features))
    return observed and observed.split(" ", 3)[3]
