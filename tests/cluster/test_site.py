import asyncio
import errno
import socket
from ipaddress import IPv4Address, IPv4Network

import pytest

from sandbox_conformance.cluster import ClusterInfo, addresses, open_site, resource_of
from sandbox_conformance.errors import SuiteError
from sandbox_conformance.kube.objects import condition, pod_ready, terminating
from sandbox_conformance.kube.resources import NAMESPACES, NODES


def test_nodes_are_ready_tainted_and_hold_their_pods_addresses(on_each_cluster):
    @on_each_cluster
    async def _(site, pods):
        nodes = {key: await site.client.get(NODES, "", name) for key, name in site.nodes.items()}
        assert [condition(nodes[key], "Ready")["status"] for key in "abc"] == ["True"] * 3
        assert [node["spec"]["taints"][0]["effect"] for node in nodes.values()] == ["NoSchedule"] * 3
        network = IPv4Network(nodes["a"]["spec"]["podCIDR"])
        assert network.is_loopback
        assert network.num_addresses > 2000
        await pods.create()
        assert IPv4Address((await pods.until(pod_ready))["status"]["podIP"]) in network


def test_leaving_removes_everything_whatever_holds_it(kwok, make_crd, pods_in):
    widgets = resource_of(make_crd())

    async def main():
        async with open_site(kwok, [make_crd()]) as neighbour:
            neighbours = pods_in(neighbour.client, neighbour.namespaces[0])
            await neighbours.create()
            async with open_site(kwok, [make_crd()], namespaces=2) as site:
                site.pods.slow_termination = True
                for namespace in site.namespaces:
                    held = {"metadata": {"name": "w", "finalizers": ["example.com/hold"]}}
                    await site.client.create(widgets, namespace, held)
                    await site.pods.advance(await pods_in(site.client, namespace).create())
            client = neighbour.client
            for namespace in site.namespaces:
                assert terminating(await client.get(NAMESPACES, "", namespace))
                assert (await client.list(widgets, namespace))["items"] == []
                assert await pods_in(client, namespace).all() == []
            nodes = {node["metadata"]["name"] for node in (await client.list(NODES))["items"]}
            assert nodes.isdisjoint(site.nodes.values())
            assert nodes.issuperset(neighbour.nodes.values())
            assert pod_ready(await neighbours.until(pod_ready))

    asyncio.run(main())


def test_a_background_error_is_kept_and_ends_every_wait(pods_in):
    async def main():
        async with open_site(ClusterInfo("embedded"), []) as site:
            send = site.transport.send

            async def refuse_bindings(request):
                if request.path.endswith("/binding"):
                    raise ConnectionError("cut")
                return await send(request)

            site.transport.send = refuse_bindings
            with pytest.raises(SuiteError, match="cut"):
                await site.pods.advance(await pods_in(site.client, site.namespaces[0]).create())
            assert isinstance(site.pods.failure, ConnectionError)

    asyncio.run(main())


def test_a_leased_block_is_not_leased_again_until_it_is_freed(monkeypatch):
    monkeypatch.setattr(addresses.secrets, "randbelow", lambda _: 7)
    with addresses.lease_block() as first, addresses.lease_block() as second:
        if not first.bindable:
            pytest.skip("this machine has no loopback addresses but 127.0.0.1")
        assert not first.network.overlaps(second.network)
    with addresses.lease_block() as third:
        assert third.network == first.network


def test_without_bindable_addresses_there_is_still_a_block(monkeypatch):
    def refuse(self, address):
        raise OSError(errno.EADDRNOTAVAIL, "Can't assign requested address")

    monkeypatch.setattr(socket.socket, "bind", refuse)
    with addresses.lease_block() as block:
        assert block.network.is_loopback
        assert not block.bindable


def test_an_address_comes_back_only_when_the_others_are_used_up():
    pool = addresses.AddressPool(IPv4Network("127.1.0.0/30"))
    pool.release(pool.take())
    assert [pool.take(), pool.take()] == ["127.1.0.2", "127.1.0.1"]
    with pytest.raises(SuiteError, match="room for 2 pods"):
        pool.take()
