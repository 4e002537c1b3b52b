"""The gateway, in front of the fake API server."""

import asyncio

import pytest

from sandbox_conformance.apiserver import ApiServer
from sandbox_conformance.gateway import Fault, Gateway, Writes, admission, faults
from sandbox_conformance.gateway.gateway import MAX_CALLS
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.client import Client
from sandbox_conformance.kube.resources import CONFIG_MAPS, NAMESPACES, NODES
from sandbox_conformance.kube.transport import JSON_PATCH, ApiError, Request


def with_gateway(*namespaces, **settings):
    """The test gets the gateway, a client behind it, and one that goes straight to the server."""

    def decorate(test):
        async def run():
            server = ApiServer()
            direct, gateway = Client(server), Gateway(server, namespaces, **settings)
            for name in ("one", "two", "foreign"):
                await direct.create(NAMESPACES, "", {"metadata": {"name": name}})
                await direct.create(CONFIG_MAPS, name, {"metadata": {"name": "map"}})
            await asyncio.wait_for(test(gateway, Client(gateway), direct), 30)

        return lambda: asyncio.run(run())

    return decorate


async def refusal(request):
    with pytest.raises(ApiError) as error:
        await request
    return error.value.code


def label(value):
    return {"metadata": {"labels": {"k": value}}}


async def check_confined(controller, direct, inside):
    listing = await controller.list(CONFIG_MAPS)
    assert [objects.namespace(item) for item in listing["items"]] == inside
    for namespace in ("foreign", inside[-1]):
        await direct.patch(CONFIG_MAPS, namespace, "map", label("v"))
    _, first = await anext(controller.watch(CONFIG_MAPS, "", listing["metadata"]["resourceVersion"]))
    assert objects.namespace(first) == inside[-1]


@with_gateway("one")
async def test_one_namespace_is_all_that_the_controller_sees(gateway, controller, direct):
    await check_confined(controller, direct, ["one"])


@with_gateway("one", "two")
async def test_two_namespaces_are_all_that_the_controller_sees(gateway, controller, direct):
    await check_confined(controller, direct, ["one", "two"])


@with_gateway("one")
async def test_the_old_form_of_a_watch_is_confined_too(gateway, controller, direct):
    reply = await gateway.send(Request("GET", "/api/v1/watch/configmaps"))
    assert b'"namespace":"foreign"' not in await anext(reply.stream)
    assert gateway.watches.is_open(CONFIG_MAPS)
    assert await refusal(controller.request("GET", "/api/v1/watch/namespaces/foreign/configmaps")) == 403


@with_gateway("one")
async def test_nothing_outside_can_be_changed(gateway, controller, direct):
    assert await refusal(controller.delete(CONFIG_MAPS, "foreign", "map")) == 403
    assert await refusal(controller.get(CONFIG_MAPS, "foreign", "map")) == 403
    assert await refusal(controller.delete(NAMESPACES, "", "foreign")) == 403
    assert (
        await refusal(controller.request("DELETE", "/api/v1/namespaces/one/../foreign/configmaps/map")) == 403
    )
    assert (await controller.list(NODES))["items"] == []


@with_gateway("one")
async def test_a_fault_goes_by_effect_not_by_verb(gateway, controller, direct):
    fault = Fault("no labels")
    gateway.inject(
        fault, Writes(CONFIG_MAPS, "change", lambda old, new: bool(objects.labels(new))), faults.refuse(429)
    )
    current = await controller.patch(CONFIG_MAPS, "one", "map", {"data": {"a": "b"}})
    current["metadata"]["labels"] = {"k": "v"}
    add = [{"op": "add", "path": "/metadata/labels", "value": {"k": "v"}}]
    assert await refusal(controller.patch(CONFIG_MAPS, "one", "map", label("v"))) == 429
    assert await refusal(controller.patch(CONFIG_MAPS, "one", "map", add, content_type=JSON_PATCH)) == 429
    assert await refusal(controller.request("PUT", CONFIG_MAPS.path("one", "map"), current)) == 429
    assert len(fault.fired) == 3
    assert objects.labels(await direct.get(CONFIG_MAPS, "one", "map")) == {}


@with_gateway("one")
async def test_the_second_write_is_applied_but_unanswered(gateway, controller, direct):
    gateway.inject(Fault("lost", skip=1, times=1), Writes(), faults.lose_reply)
    await controller.patch(CONFIG_MAPS, "one", "map", label("1"))
    with pytest.raises(ConnectionError):
        await controller.patch(CONFIG_MAPS, "one", "map", label("2"))
    stored = await direct.get(CONFIG_MAPS, "one", "map")
    assert (objects.labels(stored), objects.version(stored)) == ({"k": "2"}, gateway.calls[-1].version)
    await controller.patch(CONFIG_MAPS, "one", "map", label("3"))


@with_gateway("one")
async def test_a_held_watch_delivers_when_the_faults_stop_and_an_expired_one_says_so(
    gateway, controller, direct
):
    fault = Fault("held")
    gateway.faults.append(fault)
    gateway.watches.hold(CONFIG_MAPS, fault)
    events = controller.watch(
        CONFIG_MAPS, "", (await direct.list(CONFIG_MAPS))["metadata"]["resourceVersion"]
    )
    first = asyncio.ensure_future(anext(events))
    await direct.patch(CONFIG_MAPS, "one", "map", label("v"))
    while not fault.fired:
        await asyncio.sleep(0)
    assert not first.done()
    gateway.lift_faults()
    assert (await first)[0] == "MODIFIED"
    gateway.watches.cut(CONFIG_MAPS, Fault("expired"), expire=True)
    assert await refusal(anext(events)) == 410


@with_gateway("one", delay=3600)
async def test_a_waived_delay_returns_when_the_faults_stop(gateway, controller, direct):
    async def is_delayed():
        request = asyncio.ensure_future(controller.get(CONFIG_MAPS, "one", "map"))
        await asyncio.wait([request], timeout=0.05)
        return request.cancel()

    assert await is_delayed()
    gateway.waive_delay()
    await controller.get(CONFIG_MAPS, "one", "map")
    gateway.lift_faults()
    assert await is_delayed()


async def expire_after_a_change(gateway, controller, direct):
    """Returns the version that expired, and the fault."""
    old, fault = (await controller.list(CONFIG_MAPS))["metadata"]["resourceVersion"], Fault("expired")
    await direct.patch(CONFIG_MAPS, "one", "map", label("missed"))
    gateway.faults.append(fault)
    gateway.watches.cut(CONFIG_MAPS, fault, expire=True)
    gateway.lift_faults()
    return old, fault


@with_gateway("one")
async def test_an_expired_version_stays_expired(gateway, controller, direct):
    old, fault = await expire_after_a_change(gateway, controller, direct)
    for _ in range(3):
        assert await refusal(anext(controller.watch(CONFIG_MAPS, "", old))) == 410
        new = (await controller.list(CONFIG_MAPS))["metadata"]["resourceVersion"]
    assert len(fault.fired) == 1
    await direct.patch(CONFIG_MAPS, "one", "map", label("seen"))
    assert objects.labels((await anext(controller.watch(CONFIG_MAPS, "", new)))[1]) == {"k": "seen"}
    gateway.watches.cut(CONFIG_MAPS, Fault("expired again"), expire=True)
    assert await refusal(anext(controller.watch(CONFIG_MAPS, "", new))) == 410


@with_gateway("one")
async def test_only_what_needs_the_expired_version_is_refused(gateway, controller, direct):
    old, _ = await expire_after_a_change(gateway, controller, direct)

    async def is_refused(resource=CONFIG_MAPS, **query):
        reply = await gateway.send(Request("GET", resource.path(), {"resourceVersion": old, **query}))
        return b'"code":410' in (await anext(reply.stream) if reply.stream else reply.body)

    assert await is_refused(resourceVersionMatch="Exact")
    assert await is_refused(limit="500")
    assert not await is_refused()
    assert not await is_refused(limit="500", resourceVersion="0")
    assert not await is_refused(limit="500", resourceVersionMatch="NotOlderThan")
    assert not await is_refused(watch="true", resourceVersion="0")
    assert not await is_refused(watch="true", sendInitialEvents="true", resourceVersionMatch="NotOlderThan")
    assert not await is_refused(NAMESPACES, resourceVersionMatch="Exact")


@with_gateway("one")
async def test_what_the_fake_cannot_do_is_not_the_controllers_fault(gateway, controller, direct):
    await refusal(
        controller.patch(CONFIG_MAPS, "one", "map", {}, content_type="application/apply-patch+yaml")
    )
    assert "--cluster kwok" in gateway.broken


@with_gateway("one")
async def test_a_write_that_one_fault_lets_through_meets_the_next(gateway, controller, direct):
    order = []
    gateway.inject(Fault("first", times=1), Writes(), faults.after(lambda: order.append("first")))
    gateway.inject(Fault("second", times=1), Writes(), faults.refuse(500))
    assert await refusal(controller.patch(CONFIG_MAPS, "one", "map", label("v"))) == 500
    assert order == ["first"]


@with_gateway("one")
async def test_a_flood_of_requests_is_cut_off(gateway, controller, direct):
    await controller.get(CONFIG_MAPS, "one", "map")
    gateway.calls *= MAX_CALLS
    with pytest.raises(ConnectionError):
        await controller.get(CONFIG_MAPS, "one", "map")
    assert (gateway.flood, len(gateway.calls)) == ("sent 100,000 requests", MAX_CALLS)


@with_gateway("one", pods=1000)
async def test_a_load_raises_the_bounds(gateway, controller, direct):
    await controller.get(CONFIG_MAPS, "one", "map")
    gateway.calls *= 129_999
    gateway._written_bytes = 170 * 2**20
    await controller.get(CONFIG_MAPS, "one", "map")
    with pytest.raises(ConnectionError):
        await controller.get(CONFIG_MAPS, "one", "map")
    assert gateway.flood == "sent 130,000 requests"


@with_gateway("one", "two")
async def test_a_denial_for_a_terminating_namespace_is_the_servers_own(gateway, controller, direct):
    await direct.patch(CONFIG_MAPS, "two", "map", {"metadata": {"finalizers": ["example.com/hold"]}})
    await direct.delete(NAMESPACES, "", "two")
    answers = []
    for _ in range(2):
        with pytest.raises(ApiError) as error:
            await controller.create(CONFIG_MAPS, "two", {"metadata": {"generateName": "m-"}})
        answers.append((error.value.code, error.value.reason, error.value.details["causes"]))
        gateway.inject(Fault("ending"), Writes(), admission.deny(admission.by_terminating_namespace))
    assert answers[0] == answers[1]
    assert [call.fault for call in gateway.calls] == ["", "ending"]


@with_gateway("one")
async def test_a_quota_and_a_webhook_say_what_they_are(gateway, controller, direct):
    for by, code, words in [
        (admission.by_quota, 403, "configmaps is forbidden: exceeded quota: "),
        (admission.by_webhook, 400, "admission webhook "),
    ]:
        gateway.inject(Fault("denied", times=1), Writes(), admission.deny(by))
        with pytest.raises(ApiError, match=words) as error:
            await controller.create(CONFIG_MAPS, "one", {"metadata": {"name": "new"}})
        assert error.value.code == code
    assert await refusal(direct.get(CONFIG_MAPS, "one", "new")) == 404
