"""Prints sandbox_conformance/apiserver/discovery.json: what a real server without CRDs lists in discovery."""

import json

from sandbox_conformance.cluster import provision
from sandbox_conformance.cluster.connection import run_connected
from sandbox_conformance.kube.client import Client
from sandbox_conformance.kube.transport import Obj


async def read(client: Client) -> dict[str, list[Obj]]:
    groups = (await client.request("GET", "/apis"))["groups"]
    roots = ["/api/v1", *(f"/apis/{each['groupVersion']}" for group in groups for each in group["versions"])]
    listings = [await client.request("GET", root) for root in roots]
    return {listing["groupVersion"]: listing["resources"] for listing in listings}


def line(entry: Obj) -> str:
    return "  " + json.dumps({key: value for key, value in entry.items() if key != "storageVersionHash"})


if __name__ == "__main__":
    with provision("kwok", []) as info:
        table = run_connected(info, read)
    blocks = (
        f'"{version}": [\n' + ",\n".join(map(line, entries)) + "\n]" for version, entries in table.items()
    )
    print("{\n" + ",\n".join(blocks) + "\n}")
