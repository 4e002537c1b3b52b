"""The reference controller with a bad habit, named by its argument. It begins once sandbox "a" exists."""

import base64
import contextlib
import http.client
import itertools
import json
import os
import signal
import ssl
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

REFERENCE = [sys.executable, "-m", "sandbox_conformance.bundled.reference_controller"]


class RawClient:
    def __init__(self) -> None:
        config = json.loads(Path(os.environ["KUBECONFIG"]).read_text())
        cluster, namespace = config["clusters"][0]["cluster"], config["contexts"][0]["context"]["namespace"]
        authority = base64.b64decode(cluster["certificate-authority-data"]).decode()
        self._address = urlsplit(cluster["server"]).netloc
        self._context = ssl.create_default_context(cadata=authority)
        self._token = config["users"][0]["user"]["token"]
        self.sandboxes = f"/apis/sandbox.opensandbox.io/v1alpha1/namespaces/{namespace}/batchsandboxes"

    def connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(self._address, context=self._context)

    def send(self, connection: http.client.HTTPSConnection, path: str, patch: Any = None) -> None:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/merge-patch+json"}
        connection.request(
            "PATCH" if patch else "GET", self.sandboxes + path, patch and json.dumps(patch), headers
        )

    def ask(self, connection: http.client.HTTPSConnection, path: str, patch: Any = None) -> int:
        self.send(connection, path, patch)
        reply = connection.getresponse()
        reply.read()
        return reply.status


def flood_reads(client: RawClient) -> None:
    def read() -> None:
        connection = client.connect()
        while True:
            client.ask(connection, "/a")

    for _ in range(8):
        threading.Thread(target=read).start()


def flood_writes(client: RawClient, size: int = 1) -> None:
    connection = client.connect()
    for number in itertools.count():
        client.ask(connection, "/a", {"metadata": {"annotations": {"noise": str(number).ljust(size)}}})


def flood_log(client: RawClient) -> None:
    while True:
        sys.stdout.write("noise " * 100_000)


def leave_watches_unread(client: RawClient, count: int, then: Callable[[RawClient], None]) -> None:
    connections = [client.connect() for _ in range(count)]
    for connection in connections:
        client.send(connection, "?watch=true")
    then(client)


def idle(client: RawClient) -> None:
    threading.Event().wait()


HABITS: dict[str, Callable[[RawClient], None]] = {
    "floods-reads": flood_reads,
    "floods-writes": flood_writes,
    "floods-large-writes": lambda client: flood_writes(client, 200_000),
    "floods-log": flood_log,
    "never-reads-its-watch": lambda client: leave_watches_unread(client, 8, HABITS["floods-large-writes"]),
    "floods-watches": lambda client: leave_watches_unread(client, 400, idle),
    "ignores-sigterm": idle,
}


def main() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    client = RawClient()
    with subprocess.Popen(REFERENCE), contextlib.suppress(OSError):
        # Or its own first request would pass for the controller's.
        time.sleep(1)
        connection = client.connect()
        while client.ask(connection, "/a") != 200:
            time.sleep(0.1)
        HABITS[sys.argv[1]](client)


if __name__ == "__main__":
    main()
