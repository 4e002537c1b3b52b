import asyncio

import pytest

from reference_controller.runtime.api import Api
from reference_controller.runtime.election import LEASES, Elector
from reference_controller.runtime.errors import ApiError


class NoLeaseYet:
    def __init__(self):
        self.sent = []

    def request(self, method, path, body=None):
        self.sent.append(method)
        if method == "GET":
            raise ApiError(404, "not found")
        return body


def test_a_leader_that_thaws_after_its_lease_has_run_out_sends_no_write(monkeypatch):
    now = [100.0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    server = NoLeaseYet()
    api = Api(server)
    elector = Elector(api, "n", duration=8)

    async def play():
        await elector.acquire()
        now[0] += 8
        await api.patch(LEASES, elector.key, {})
        now[0] += 1
        with pytest.raises(ApiError, match="the Lease has run out"):
            await api.patch(LEASES, elector.key, {})
        with pytest.raises(ApiError, match="the Lease has run out"):
            await api.execute(LEASES, elector.key, "main", ["true"])
        await api.get(LEASES, elector.key)

    asyncio.run(play())
    assert server.sent == ["GET", "POST", "PATCH", "GET"]
