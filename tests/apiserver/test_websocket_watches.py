"""A watch that arrives as a WebSocket upgrade, as fabric8 and so every Java operator sends it."""

import asyncio
import types

import aiohttp
import orjson
import pytest

from sandbox_conformance.gateway import Gateway
from sandbox_conformance.kube.resources import PODS
from sandbox_conformance.kube.transport import Response


@pytest.fixture(params=["fake", "real", "real-through-the-gateway"])
def api(request):
    api = request.getfixturevalue(request.param.partition("-")[0])
    if request.param.endswith("gateway"):
        api.transport, api.address = Gateway(api.transport, [api.namespace]), None
    return api


def test_each_event_is_one_text_message(api):
    for name in "abc":
        api.create("pods", name)
    with api.socket("pods") as socket:
        api.ok("DELETE", "pods/a")
        messages = [api.run(socket.receive()) for _ in range(5)]
    assert {(message.type, message.data[-2:]) for message in messages} == {(aiohttp.WSMsgType.TEXT, "}\n")}
    events = [orjson.loads(message.data) for message in messages]
    assert [(event["type"], event["object"]["metadata"]["name"]) for event in events] == [
        *(("ADDED", name) for name in "abc"),
        ("MODIFIED", "a"),
        ("DELETED", "a"),
    ]


def test_a_ping_is_answered_while_nothing_happens(api):
    with api.socket("pods") as socket:
        api.run(socket.ping(b"there?"))
        message = api.run(socket.receive())
    assert (message.type, message.data) == (aiohttp.WSMsgType.PONG, b"there?")


def test_the_end_of_the_watch_closes_the_socket(api):
    with api.socket("pods", timeoutSeconds="1") as socket:
        message = api.run(socket.receive())
    assert (message.type, message.data) == (aiohttp.WSMsgType.CLOSE, 1000)


@pytest.mark.parametrize(("options", "status"), [({"labelSelector": "a b c"}, 400), ({"origin": None}, 403)])
def test_a_refusal_comes_in_place_of_the_upgrade(api, options, status):
    with pytest.raises(aiohttp.WSServerHandshakeError) as refusal, api.socket("pods", **options):
        pass
    assert refusal.value.status == status


def test_the_watch_ends_when_the_client_leaves(fake):
    async def until_open(wanted):
        async with asyncio.timeout(10):
            while gateway.watches.is_open(PODS) != wanted:
                await asyncio.sleep(0.01)

    gateway = fake.transport = Gateway(fake.transport, [fake.namespace])
    with fake.socket("pods") as socket:
        fake.run(until_open(True))
        fake.run(socket.close())
        fake.run(until_open(False))
        assert socket.close_code == 1000


def test_the_listener_outlasts_its_open_sockets(fake, caplog):
    """Or aiohttp may log a traceback when a handler ends late, as on a busy machine."""
    ended = []

    async def slow_to_end():
        try:
            yield b"{}\n"
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0.05)
            ended.append(True)

    async def send(request):
        return Response(200, stream=slow_to_end())

    fake.transport = types.SimpleNamespace(send=send)
    with fake.socket("pods") as socket:
        assert fake.run(socket.receive_str()) == "{}\n"
    assert (ended, caplog.text) == ([True], "")
