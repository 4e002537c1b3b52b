"""The gateway tells what a write does, whichever verb it comes by and whoever else is writing."""

import asyncio
import copy
import itertools

import orjson
import pytest

from sandbox_conformance.gateway import Fault, Gateway, Writes, faults
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import CONFIG_MAPS, PODS, SERVICES
from sandbox_conformance.kube.transport import JSON, MERGE_PATCH, PROTOBUF, Request

APPLY = "application/apply-patch+yaml"
SERVICE = {"metadata": {"name": "a"}, "spec": {"clusterIP": "None"}}


def behind_gateway(api, cluster=None):
    controller = copy.copy(api)
    controller.transport = Gateway(cluster or api.transport, [api.namespace])
    return controller, controller.transport


def refusing(gateway, writes, **limits):
    gateway.inject(fault := Fault("refused", **limits), writes, faults.refuse(500))
    return fault


def apply_pod(controller, subresource="", **metadata):
    pod = {"apiVersion": "v1", "kind": "Pod", **controller.manifest("pods", "a", **metadata)}
    return controller.send("PATCH", f"pods/a{subresource}", pod, APPLY, fieldManager="test").status


def kinds_of_write(gateway, resource):
    """As the steps that count requests, and the sweep, read the log."""
    effects = ("create", "change", "status", "delete")
    return [[does for does in effects if Writes(resource, does).may_include(call)] for call in gateway.calls]


def test_an_apply_is_a_create_until_its_object_exists(real):
    controller, gateway = behind_gateway(real)
    refusing(gateway, Writes(PODS, "change"), times=1)
    refusing(gateway, Writes(PODS, "create"), times=1)
    assert [apply_pod(controller) for _ in range(4)] == [500, 201, 500, 200]
    assert kinds_of_write(gateway, PODS) == [["create"], ["create"], ["change"], ["change"]]


def test_an_apply_that_meets_no_fault_is_logged_by_its_effect(real):
    controller, gateway = behind_gateway(real)
    assert apply_pod(controller, labels={"no label": ""}) == 422
    assert apply_pod(controller, uid="of-a-pod-that-is-gone") == 409
    assert apply_pod(controller, "/status") == 404
    assert apply_pod(controller) == 201
    assert apply_pod(controller, labels={"no label": ""}) == 422
    assert kinds_of_write(gateway, PODS) == [["create"], ["change"], ["status"], ["create"], ["change"]]


def test_a_put_creates_only_where_the_kind_allows_it(api):
    controller, gateway = behind_gateway(api)
    fault = refusing(gateway, Writes(does="create"), times=1)
    assert controller.send("PUT", "pods/a", api.manifest("pods", "a")).status == 404
    assert [controller.send("PUT", "services/a", SERVICE).status for _ in range(3)] == [500, 201, 200]
    assert fault.calls == [gateway.calls[1]]
    assert kinds_of_write(gateway, SERVICES) == [[], ["create"], ["create"], ["change"]]


def test_a_fault_on_one_object_spares_its_creation_by_any_verb(api):
    controller, gateway = behind_gateway(api)
    refusing(gateway, Writes(SERVICES, keys=frozenset([(api.namespace, "a")])))
    assert controller.send("POST", "services", SERVICE).status == 201
    api.ok("DELETE", "services/a")
    assert [controller.send("PUT", "services/a", SERVICE).status for _ in range(2)] == [201, 500]


def label(value):
    return {"metadata": {"labels": {"k": value}}}


RELABELS = Writes(CONFIG_MAPS, "change", lambda old, new: objects.labels(old) != objects.labels(new))


class Crowded:
    """A cluster in which somebody else relabels the object after every request."""

    def __init__(self, api):
        self._cluster, self._path = api.transport, CONFIG_MAPS.path(api.namespace, "a")
        self._values = itertools.count()

    async def send(self, request):
        response = await self._cluster.send(request)
        body = orjson.dumps(label(str(next(self._values))))
        assert (await self._cluster.send(Request("PATCH", self._path, {}, body, MERGE_PATCH))).ok
        return response


def test_anothers_change_is_not_taken_for_the_effect_of_a_write(api):
    api.create("configmaps", "a")
    controller, gateway = behind_gateway(api, Crowded(api))
    refusing(gateway, RELABELS)
    assert controller.send("PATCH", "configmaps/a", {"data": {"a": "b"}}).status == 200
    assert controller.send("PATCH", "configmaps/a", label("mine")).status == 500


def test_of_two_like_writes_at_once_only_one_has_the_effect(api):
    api.create("configmaps", "a")
    _, gateway = behind_gateway(api)
    fault = refusing(gateway, RELABELS, skip=1)
    write = Request("PATCH", CONFIG_MAPS.path(api.namespace, "a"), {}, orjson.dumps(label("v")), MERGE_PATCH)

    async def twice():
        return await asyncio.gather(gateway.send(write), gateway.send(write))

    assert [response.status for response in api.run(twice())] == [200, 200]
    assert (fault.skip, fault.fired) == (0, [])


def test_a_write_that_is_held_back_holds_up_no_other(api):
    api.create("configmaps", "a")
    controller, gateway = behind_gateway(api)
    gateway.inject(fault := Fault("held"), RELABELS, faults.hold_back)
    path = CONFIG_MAPS.path(api.namespace, "a")

    async def overtake():
        async with asyncio.timeout(20):
            relabel = Request("PATCH", path, {}, orjson.dumps(label("v")), MERGE_PATCH)
            held = asyncio.create_task(gateway.send(relabel))
            while not fault.fired:
                await asyncio.sleep(0.001)
            other = await gateway.send(Request("PATCH", path, {}, b'{"data": {"a": "b"}}', MERGE_PATCH))
            gateway.lift_faults()
            return other.status, (await held).status

    assert controller.run(overtake()) == (200, 200)


def field(number, value):
    return bytes([number << 3 | 2, len(value)]) + value


def in_protobuf(api_version, kind, message):
    return b"k8s\0" + field(1, field(1, api_version) + field(2, kind)) + field(2, message)


DRY = field(5, b"All")
EVICTION = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "a"}}
DRY_RUNS = {
    "json": ("DELETE", "pods/a", {"propagationPolicy": "Background", "dryRun": ["All"]}, JSON),
    "protobuf": ("DELETE", "pods/a", in_protobuf(b"v1", b"DeleteOptions", DRY), PROTOBUF),
    "collection": ("DELETE", "pods", {"dryRun": ["All"]}, JSON),
    "eviction": ("POST", "pods/a/eviction", {**EVICTION, "deleteOptions": {"dryRun": ["All"]}}, JSON),
    "eviction-protobuf": (
        "POST",
        "pods/a/eviction",
        in_protobuf(b"policy/v1", b"Eviction", field(1, field(1, b"a")) + field(2, DRY)),
        PROTOBUF,
    ),
}


@pytest.mark.parametrize("form", DRY_RUNS)
def test_a_dry_run_in_the_body_is_no_write(api, form):
    made = api.create("pods", "a")
    controller, gateway = behind_gateway(api)
    fault = refusing(gateway, Writes())
    controller.ok(*DRY_RUNS[form])
    assert api.ok("GET", "pods/a") == made
    [call] = gateway.calls
    assert (fault.fired, call.is_write, call.deleting, call.version) == ([], False, False, None)


def test_a_deletes_body_overrules_a_dry_run_in_its_query(api):
    api.create("pods", "a")
    controller, gateway = behind_gateway(api)
    refusing(gateway, Writes(PODS, "delete"), times=1)
    assert controller.send("DELETE", "pods/a", dryRun="All").status == 200
    assert controller.send("DELETE", "pods/a", {"gracePeriodSeconds": 0}, dryRun="All").status == 500


def test_learning_the_effect_of_a_delete_deletes_nothing(api):
    made = api.create("pods", "a")
    controller, gateway = behind_gateway(api)
    refusing(gateway, Writes(PODS, "delete", lambda old, new: objects.name(old) == "a"))
    assert controller.send("DELETE", "pods/a", {"gracePeriodSeconds": 0}).status == 500
    assert api.ok("GET", "pods/a") == made


def test_a_review_is_no_write(real):
    controller, gateway = behind_gateway(real)
    refusing(gateway, Writes())
    assert controller.send("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {}).status == 201
    assert not gateway.calls[0].is_write


def test_a_resize_changes_its_pod(real):
    real.create("pods", "a")
    controller, gateway = behind_gateway(real)
    controller.send("PATCH", "pods/a/resize", {})
    assert kinds_of_write(gateway, PODS) == [["change"]]
