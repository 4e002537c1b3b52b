"""The rules of gadgets.yaml, and of upstream's CRDs, refuse the same writes in the same words."""

import copy
import sys

import pytest

from sandbox_conformance.apiserver import UNSUPPORTED_HEADER, ApiServer, unjudged_rules
from sandbox_conformance.apiserver.kinds import cel
from sandbox_conformance.cluster import load_crds
from sandbox_conformance.cluster.crds import wait_until_served
from sandbox_conformance.kube.client import Client
from sandbox_conformance.kube.resources import CRDS

NOON, LATER = "2030-01-01T12:00:00Z", "2030-01-01T11:30:00-02:00"
A, B = {"name": "a", "number": 1}, {"name": "b", "number": 2}
# The spec at first (None: the change is a create), the change, and the fields that are blamed.
CASES = {
    "transition-rules-skip-a-create": (None, {"size": 3, "tags": ["a"], "ports": [A]}, []),
    "fixed": ({}, {"size": 2}, ["spec.size"]),
    "message-expression": (None, {"least": 2, "most": 1}, ["spec.least"]),
    "failed-message-expression": (None, {"maybe": ""}, ["spec"]),
    "null-is-absent": (None, {"maybe": None}, []),
    "short-duration": (None, {"timeout": "999ms"}, ["spec.timeout"]),
    "long-duration": (None, {"timeout": "1m0s"}, []),
    "whole-number": (None, {"share": 2}, []),
    "fraction": (None, {"share": 2.5}, ["spec.share"]),
    "int": (None, {"surge": 0}, ["spec.surge"]),
    "or-string": (None, {"surge": "5%"}, []),
    "times-are-no-strings": (None, {"from": NOON, "until": LATER}, []),
    "times": (None, {"from": LATER, "until": NOON}, ["spec"]),
    "own-time": ({"until": LATER}, {"until": NOON}, ["spec.until"]),
    "escaped-names": (None, {"dry-run": False, "namespace": "x"}, ["spec"]),
    "optional-old-self": (None, {"mode": "old"}, ["spec.mode"]),
    "optional-old-self-present": ({"mode": "new"}, {"mode": "old"}, ["spec.mode"]),
    "sets-have-no-order": ({"tags": ["a", "b"]}, {"tags": ["b", "a"]}, []),
    "set-changed": ({"tags": ["a", "b"]}, {"tags": ["a"]}, ["spec.tags"]),
    "removed": ({"tags": ["a"]}, {"tags": None}, ["spec"]),
    "list-items": (None, {"names": ["a", "B"]}, ["spec.names[1]"]),
    "map-keys": (None, {"limits": {"A": 1}}, ["spec.limits"]),
    "map-values": ({"limits": {"a": 1}}, {"limits": {"a": 2, "b": 9}}, ["spec.limits[a]"]),
    "items-by-key": ({"ports": [A, B]}, {"ports": [B, A]}, []),
    "item-changed": ({"ports": [A, B]}, {"ports": [B | {"number": 3}]}, ["spec.ports[0]"]),
    "schema-first": (None, {"mode": "odd", "share": 9}, ["<nil>", "spec.mode"]),
    "both": (None, {"size": 9, "share": 9}, ["spec.share", "spec.size"]),
}


def causes(reply):
    assert reply.ok or reply.status == 422, reply.body
    return [] if reply.ok else sorted(reply.json()["details"]["causes"], key=lambda cause: cause["field"])


def blamed(reply):
    return [cause["field"] for cause in causes(reply)]


@pytest.mark.parametrize(("first", "change", "fields"), CASES.values(), ids=CASES)
def test_a_rule(fake, real, first, change, fields):
    def write(api):
        if first is None:
            return api.send("POST", "gadgets", api.manifest("gadgets", "a", change))
        api.create("gadgets", "a", first)
        return api.send("PATCH", "gadgets/a", {"spec": change})

    ours, theirs = write(fake), write(real)
    assert blamed(theirs) == fields
    assert causes(ours) == causes(theirs)


@pytest.mark.parametrize(("spec", "field"), [({"most": 1}, "spec"), ({"timeout": "soon"}, "spec.timeout")])
def test_a_rule_that_cannot_be_evaluated_refuses(api, spec, field):
    [cause] = causes(api.send("POST", "gadgets", api.manifest("gadgets", "a", spec)))
    assert cause["field"] == field
    assert "evaluating rule: " in cause["message"]


def test_a_value_that_breaks_its_rule_may_not_even_stay(api):
    lenient = api.manifest("gadgets", "a", {"timeout": "soon"}) | {"apiVersion": "example.com/v1beta1"}
    api.ok("POST", api.path("gadgets").replace("/v1/", "/v1beta1/"), lenient)
    assert blamed(api.send("PATCH", "gadgets/a", {"spec": {"least": 1}})) == ["spec.timeout"]


def test_rules_at_the_root_judge_names_and_status(api):
    assert (
        "that name is taboo"
        in api.send("POST", "gadgets", api.manifest("gadgets", "taboo")).json()["message"]
    )
    api.create("gadgets", "a", {"least": 0, "most": 2})
    replies = [api.send("PATCH", "gadgets/a/status", {"status": {"count": count}}) for count in (3, 2, 1)]
    assert list(map(blamed, replies)) == [["status.count"], [], ["status.count"]]


@pytest.mark.parametrize("method", ["PUT", "PATCH"])
def test_an_invalid_value_may_stay_but_not_change(api, method):
    def write(**change):
        obj = api.ok("GET", "gadgets/a")
        return blamed(api.send(method, "gadgets/a", {**obj, "spec": obj["spec"] | change}))

    ports = [{"name": "ssh", "number": 22}, {"name": "none", "number": -1000}]
    spec = {"size": 1000, "timeout": "1ms", "names": ["A"], "ports": ports}
    lenient = api.manifest("gadgets", "a", spec) | {"apiVersion": "example.com/v1beta1"}
    api.ok("POST", api.path("gadgets").replace("/v1/", "/v1beta1/"), lenient)
    assert write(least=1) == []
    assert write(ports=[A, *ports]) == []
    assert write(timeout="2ms") == ["spec.timeout"]
    assert write(names=["A", "b"]) == ["spec.names[0]"]


def test_agent_sandbox_keeps_its_claim_templates(api, upstream):
    [crd] = load_crds(upstream / "crds/agent-sandbox/agents.x-k8s.io_sandboxes.yaml")
    assert unjudged_rules([crd]) == []
    api.ok("POST", CRDS.path(), crd)
    try:
        api.run(wait_until_served(Client(api.transport), [crd]))
        path = f"/apis/agents.x-k8s.io/v1beta1/namespaces/{api.namespace}/sandboxes"
        spec = {"podTemplate": {"spec": {"containers": [{"name": "main"}]}}}
        spec["volumeClaimTemplates"] = [{"metadata": {"name": "a"}, "spec": {}}]
        typed = {"apiVersion": "agents.x-k8s.io/v1beta1", "kind": "Sandbox"}
        api.ok("POST", path, {**typed, "metadata": {"name": "a"}, "spec": spec})
        api.ok("PATCH", f"{path}/a", {"spec": {"shutdownTime": NOON}})
        for claims in (None, [{"metadata": {"name": "b"}, "spec": {}}]):
            [cause] = causes(api.send("PATCH", f"{path}/a", {"spec": {"volumeClaimTemplates": claims}}))
            assert cause["message"].endswith(": volumeClaimTemplates is immutable")
    finally:
        api.ok("DELETE", CRDS.path("", crd["metadata"]["name"]))
        api.wait_for("/apis", lambda reply: b"agents.x-k8s.io" not in reply.body)


def with_rule(crds, rule):
    crd = copy.deepcopy(crds[-1])
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"][cel.RULES] = [
        {"rule": rule}
    ]
    return crd


@pytest.mark.parametrize(
    ("rule", "why"),
    [
        ("quantity(self.timeout).isInteger()", "'quantity'"),
        ("[self].all(it, it.until > timestamp('2030-01-01T00:00:00Z'))", "the time in until"),
    ],
)
def test_a_rule_beyond_the_library_is_named_and_passed_over(fake, crds, rule, why):
    crd = with_rule(crds, rule)
    [line] = unjudged_rules([crd])
    assert line.startswith("gadgets.example.com v1 at spec: ")
    assert why in line
    fake.transport = ApiServer([crd])
    fake.namespace = "default"
    fake.create("gadgets", "a", {"timeout": "1s", "until": NOON})
    assert blamed(fake.send("PATCH", "gadgets/a", {"spec": {"size": 2}})) == ["spec.size"]


@pytest.mark.parametrize("rule", ["self.names.indexOf('a') == 0", "duration(self.timeout) > duration('0s')"])
def test_a_gap_that_only_a_value_shows_is_a_limit_and_no_refusal(fake, crds, rule):
    fake.transport, fake.namespace = ApiServer([with_rule(crds, rule)]), "default"
    reply = fake.send("POST", "gadgets", fake.manifest("gadgets", "a", {"names": ["a"], "timeout": "1s5µs"}))
    assert "CEL rule" in reply.headers[UNSUPPORTED_HEADER]


def test_every_rule_of_gadgets_is_judged(crds):
    assert unjudged_rules(crds) == []


def test_without_the_library_each_rule_is_named(crds, monkeypatch):
    monkeypatch.setitem(sys.modules, "cel_expr_python", None)
    cel._environment.cache_clear()
    cel._compiled.cache_clear()
    lines = unjudged_rules(crds)
    assert len(lines) == str(crds).count("'rule':")
    assert all(line.endswith("(cel-expr-python is not installed)") for line in lines)
