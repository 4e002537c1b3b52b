"""Timelines of hand-written histories."""

import json
import time
from types import SimpleNamespace

import pytest

from sandbox_conformance.apis import ADAPTERS
from sandbox_conformance.apis.opensandbox.wire import ALLOC_STATUS, POOLS, SANDBOXES
from sandbox_conformance.engine import drawing, evidence
from sandbox_conformance.gateway import Call
from sandbox_conformance.gateway.faults import Fault
from sandbox_conformance.history import Change
from sandbox_conformance.kube.resources import PODS, Target


class Story:
    def __init__(self):
        self.began = time.monotonic() - 100
        self.changes, self.faults, self._latest = [], [], {}
        self.put(POOLS, "pool")

    def put(self, resource, name, metadata=None, **fields):
        obj = {"metadata": {"name": name, "namespace": "ns", "uid": name, **(metadata or {})}, **fields}
        version = len(self.changes) + 1
        self.changes.append(
            Change(version, self.began + version / 100, resource, self._latest.get(name), obj)
        )
        self._latest[name] = obj
        return self.changes[-1]

    def pod(self, name, ready=True):
        owner = {"kind": "Pool", "name": "pool", "uid": "pool", "controller": True}
        status = {"phase": "Running", "conditions": [{"type": "Ready", "status": str(ready)}]}
        return self.put(PODS, name, {"ownerReferences": [owner]}, status=status)

    def grant(self, name, pod):
        record = {"annotations": {ALLOC_STATUS: json.dumps({"pods": [pod]})}}
        return self.put(SANDBOXES, name, record, spec={"poolRef": "pool", "replicas": 1})

    def timeline(self, culprit=None, words=""):
        rig = SimpleNamespace(
            began=self.began,
            site=SimpleNamespace(namespaces=["ns"]),
            gateway=SimpleNamespace(faults=self.faults),
            controller=SimpleNamespace(secrets=["hunter2"]),
        )
        return evidence.Evidence(rig, ADAPTERS["opensandbox"], self.changes).timeline(culprit, words)


@pytest.fixture
def story():
    return Story()


def lanes(timeline):
    return {lane["name"]: lane["spans"] for lane in timeline["lanes"]}


def test_shows_readiness_holders_and_the_breaking_write(story):
    story.pod("p", ready=False)
    story.pod("p")
    story.grant("a", "p")
    timeline = story.timeline(story.grant("b", "p"))
    assert [(span["state"], span.get("idle"), span.get("holders")) for span in lanes(timeline)["p"]] == [
        ("unready", True, None),
        ("ready", True, None),
        ("ready", None, ["sandbox a"]),
        ("ready", None, ["sandbox a", "sandbox b"]),
    ]
    assert timeline["write"] == {"at": 0.05, "lane": list(lanes(timeline)).index("b")}


def test_of_many_objects_those_in_the_failure_get_the_lanes(story):
    for number in range(128):
        story.pod(f"p-{number}")
    grants = [story.grant(f"s-{number}", f"p-{number}") for number in range(128)]
    timeline = story.timeline(grants[40], "pod p-7 is wrong.")
    assert {"s-40", "p-40", "p-7", "s-7", "pool"} <= set(lanes(timeline))
    assert (len(timeline["lanes"]), timeline["omitted"]) == (drawing.MAX_LANES, 257 - drawing.MAX_LANES)


def test_a_restless_object_keeps_the_changes_around_the_failure(story):
    changes = [story.pod("p", ready=bool(number % 2)) for number in range(500)]
    timeline = story.timeline(changes[250])
    spans = lanes(timeline)["p"]
    assert len(spans) <= drawing.MAX_SPANS
    assert [span["state"] for span in spans].count("elided") == 2
    assert timeline["write"]["at"] in [span["at"] for span in spans if span["state"] == "unready"]


def test_refused_writes_are_sampled_and_marked_on_their_object(story):
    story.pod("p")
    times = [story.began + 1 + number / 100 for number in range(900)]
    calls = [Call(at, "patch", "", Target("", "v1", "pods", "ns", "p"), "") for at in times]
    story.faults.append(Fault("refused", fired=times, calls=calls))
    timeline = story.timeline()
    (fault,) = timeline["faults"]
    lane = list(lanes(timeline)).index("p")
    assert (fault["fired"], len(fault["hits"])) == (900, drawing.MAX_HITS)
    assert (fault["hits"][0], fault["hits"][-1]) == ({"at": 1.0, "lane": lane}, {"at": 9.99, "lane": lane})


def test_holds_no_secret(story):
    story.pod("hunter2")
    story.grant("a", "hunter2")
    assert "[redacted]" in lanes(story.timeline())
    assert "hunter2" not in json.dumps(story.timeline())


def test_an_object_that_cannot_be_drawn_costs_only_the_picture(story):
    story.put(SANDBOXES, "a", status="not a mapping")
    assert story.timeline()["lanes"] == []
