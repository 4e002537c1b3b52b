"""Written-out histories with known verdicts."""

import json

import pytest

from sandbox_conformance.apis.opensandbox import OPENSANDBOX, wire
from sandbox_conformance.gateway import Call
from sandbox_conformance.history import Change, find_breaches
from sandbox_conformance.kube.resources import PODS

READY = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}


class History:
    def __init__(self, recycle="Delete"):
        self.changes, self.latest = [], {}
        self.put(wire.POOLS, "pool", {"spec": {"recycleStrategy": {"type": recycle}}})
        self.pod("p1").pod("p2")

    def put(self, resource, name, body, controller=True):
        after = body and {
            **body,
            "metadata": {"name": name, "namespace": "n", "uid": name, **body.get("metadata", {})},
        }
        number = len(self.changes) + 1
        call = Call(number, "patch", "", None, "") if controller else None
        self.changes.append(Change(number, number, resource, self.latest.get(name), after, call))
        self.latest[name] = after
        return self

    def pod(self, name, status=READY, pool="pool"):
        owner = {"kind": "Pool", "name": pool, "uid": pool, "controller": True}
        return self.put(PODS, name, {"metadata": {"ownerReferences": [owner]}, "status": status})

    def delete(self, name, controller=True):
        return self.put(PODS, name, None, controller)

    def sandbox(self, name, granted="", asked="", released="", replicas=1, controller=True):
        lists = {wire.ALLOC_STATUS: granted, wire.ALLOC_RELEASE: asked, wire.ALLOC_RELEASED: released}
        annotations = {key: json.dumps({"pods": names.split(), "more": 1}) for key, names in lists.items()}
        body = {"metadata": {"annotations": annotations}, "spec": {"poolRef": "pool", "replicas": replicas}}
        return self.put(wire.SANDBOXES, name, body, controller)


CASES = {
    "a plain grant": (History().sandbox("a", "p1").sandbox("b", "p2"), []),
    "two holders for one version": (
        History("Noop").sandbox("a", "p1").sandbox("b", "p1").sandbox("a", "p1", released="p1"),
        ["one-holder"],
    ),
    "two holders by a client's hand": (History().sandbox("a", "p1").sandbox("b", "p1", controller=False), []),
    "handed on under Noop": (
        History("Noop").sandbox("a", "p1").sandbox("a", "p1", released="p1").sandbox("b", "p1"),
        [],
    ),
    "handed on under Delete": (
        History().sandbox("a", "p1").sandbox("a", "p1", released="p1").sandbox("b", "p1"),
        ["no-reuse-under-delete"],
    ),
    "another pool's pod": (History().pod("p3", pool="other").sandbox("a", "p3"), ["granted-from-own-pool"]),
    "an invented pod": (History().sandbox("a", "p9"), ["granted-from-own-pool"]),
    "a pod that was never ready": (
        History().pod("p3", {"phase": "Running"}).sandbox("a", "p3"),
        ["granted-ready"],
    ),
    "a pod that died a moment ago": (History().delete("p1", controller=False).sandbox("a", "p1"), []),
    "a served pod is deleted": (History().sandbox("a", "p1").delete("p1"), ["served-pod-kept"]),
    "by someone else": (History().sandbox("a", "p1").delete("p1", controller=False), []),
    "after it failed": (History().sandbox("a", "p1").pod("p1", {"phase": "Failed"}).delete("p1"), []),
    "after a scale-down": (
        History().sandbox("a", "p1 p2", replicas=2).sandbox("a", "p1 p2").delete("p2"),
        [],
    ),
    "one pod too many": (History().sandbox("a", "p1 p2"), ["no-surplus-grant", "release-before-grant"]),
    "a replacement before the dead pod is released": (
        History().sandbox("a", "p1").delete("p1", controller=False).sandbox("a", "p1 p2"),
        [],
    ),
    "a replacement before the living pod is released": (
        History().sandbox("a", "p1", asked="p1").sandbox("a", "p1 p2", asked="p1"),
        ["release-before-grant"],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_verdict(case):
    history, expected = CASES[case]
    assert [
        breach.invariant.name for breach in find_breaches(history.changes, OPENSANDBOX.invariants)
    ] == expected
