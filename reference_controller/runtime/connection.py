"""Blocking requests through the official client, as raw JSON. The only module that imports it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import orjson
import urllib3
from kubernetes import config
from kubernetes.client.configuration import Configuration
from kubernetes.client.exceptions import ApiException
from kubernetes.client.rest import RESTClientObject
from kubernetes.stream import ws_client

from .api import MAX_REQUESTS, WATCH_SECONDS
from .errors import ApiError, StartupError
from .objects import Json

REPLY_SECONDS = 30.0
"""The timeout of a request. It covers the TLS handshake too, which waits among hundreds in a burst."""
EXEC_SECONDS = 10.0


class Connection:
    def __init__(self, kubeconfig: str | None, certificates: str) -> None:
        """The client writes the kubeconfig's certificates to files in the directory `certificates`."""
        try:
            self._settings = _load_settings(kubeconfig, certificates)
            self._client: Any = RESTClientObject(self._settings)
        except Exception as error:  # The loader raises whatever a broken file happens to cause.
            reason = " ".join(str(error).split())
            raise StartupError(f"cannot use {kubeconfig or 'the default kubeconfig'}: {reason}") from error

    def request(self, method: str, path: str, body: Json | None = None) -> Json:
        with _api_errors():
            reply: Json = orjson.loads(self._send(method, path, body, REPLY_SECONDS).data)
            return reply

    def stream(self, path: str) -> Iterator[Json]:
        with _api_errors():
            response = self._send("GET", path, None, WATCH_SECONDS + REPLY_SECONDS)
            try:
                unfinished = b""
                for chunk in response.stream(None):
                    *lines, unfinished = (unfinished + chunk).split(b"\n")
                    yield from (orjson.loads(line) for line in lines if line)
            finally:
                response.close()
                response.release_conn()

    def execute(self, path: str) -> None:
        """Opens an exec stream, and reads it until the server ends it or falls silent."""
        streams: Any = ws_client
        url = streams.get_websocket_url(self._settings.host + path)
        try:
            session = streams.WSClient(self._settings, url, self._credentials(), capture_all=False)
            session.run_forever(timeout=EXEC_SECONDS)
            session.close()
        except Exception as error:  # The WebSocket library has its own.
            raise ApiError(None, " ".join(str(error).split())) from error

    def _credentials(self) -> dict[str, str]:
        settings: Any = self._settings
        return {each["key"]: each["value"] for each in settings.auth_settings().values()}

    def _send(self, method: str, path: str, body: Json | None, seconds: float) -> Any:
        headers = {
            "Accept": "application/json",
            "Content-Type": "application/merge-patch+json" if method == "PATCH" else "application/json",
            "User-Agent": "sandbox-reference-controller",
            **self._credentials(),
        }
        response = self._client.request(
            method, self._settings.host + path, headers, body, _request_timeout=(REPLY_SECONDS, seconds)
        ).response
        if response.status >= 300:
            raise ApiError(response.status, f"{method} {path}: {_message(response.data)}")
        return response


def _load_settings(kubeconfig: str | None, certificates: str) -> Configuration:
    settings = Configuration()
    loader: Any = config
    if kubeconfig and not Path(kubeconfig).exists():
        raise FileNotFoundError("no such file")
    configured = kubeconfig or "KUBECONFIG" in os.environ or Path("~/.kube/config").expanduser().exists()
    if not configured and "KUBERNETES_SERVICE_HOST" in os.environ:
        loader.load_incluster_config(settings)
    else:
        loader.load_kube_config(
            kubeconfig, client_configuration=settings, persist_config=False, temp_file_path=certificates
        )
    if urlsplit(settings.host).hostname in ("localhost", "127.0.0.1", "::1"):
        settings.proxy = None
    settings.retries = False  # A silent second try would hide that the first one's outcome is unknown.
    settings.connection_pool_maxsize = MAX_REQUESTS
    return settings


@contextmanager
def _api_errors() -> Iterator[None]:
    try:
        yield
    except (urllib3.exceptions.HTTPError, ApiException, OSError, ValueError) as error:
        raise ApiError(None, " ".join(str(error).split())) from error


def _message(body: bytes) -> str:
    try:
        return str(orjson.loads(body)["message"])
    except (ValueError, KeyError, TypeError):
        return body[:200].decode(errors="replace").strip()
