"""Reads one named context of one named kubeconfig. It never looks at KUBECONFIG or ~/.kube."""

import base64
import os
import ssl
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import orjson

from .. import inputs
from ..errors import SuiteError, UsageError, unknown
from ..kube.objects import dig
from ..kube.remote import Server
from ..kube.transport import Obj
from ..kube.urls import without_credentials

_UNSUPPORTED = ("proxy-url", "auth-provider", "username", "as", "as-groups")
_PLUGIN_SECONDS = 60


def read_kubeconfig(path: Path, context: str) -> Server:
    documents = inputs.read_yaml(path)
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise UsageError(f"{path}: not a kubeconfig")
    chosen = _entry(path, documents[0], "context", context)
    cluster = _entry(path, documents[0], "cluster", str(chosen.get("cluster")))
    user = _entry(path, documents[0], "user", str(chosen["user"])) if chosen.get("user") else {}
    for key in _UNSUPPORTED:
        if cluster.get(key) or user.get(key):
            raise UsageError(f"{path}: context {context!r} uses {key!r}, which is not supported")
    try:
        return _server(path.parent, cluster, user)
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise UsageError(f"{path}: context {context!r} cannot be used: {error}") from None


def _entry(path: Path, config: Obj, what: str, name: str) -> Obj:
    listed = config.get(f"{what}s")
    entries = {str(dig(e, "name")): dig(e, what, default={}) for e in listed} if type(listed) is list else {}
    if name not in entries:
        raise UsageError(f"{path}: {unknown(what, name, entries)}")
    if not isinstance(entries[name], dict):
        raise UsageError(f"{path}: {what} {name!r} is not a mapping")
    return dict(entries[name])


def _server(folder: Path, cluster: Obj, user: Obj) -> Server:
    url = str(cluster.get("server", ""))
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(f"the server {without_credentials(url)!r} is not an http or https URL")
    if parts.scheme == "http":
        return Server(url)  # Like kubectl, send no credentials in the clear.

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if cluster.get("insecure-skip-tls-verify") is True:
        tls.check_hostname = False
        tls.verify_mode = ssl.CERT_NONE
    elif authority := _pem(folder, cluster, "certificate-authority"):
        tls.load_verify_locations(cadata=authority)
    else:
        tls.load_default_certs()

    token = (folder / user["tokenFile"]).read_text() if user.get("tokenFile") else user.get("token")
    certificate, key = _pem(folder, user, "client-certificate"), _pem(folder, user, "client-key")
    if user.get("exec") and not token and not certificate:
        issued = _run_plugin(folder, dict(user["exec"]))
        token = issued.get("token")
        certificate, key = issued.get("clientCertificateData", ""), issued.get("clientKeyData", "")
    if certificate:
        # The ssl module reads a key from a file only.
        with tempfile.NamedTemporaryFile("w") as file:
            file.write(f"{certificate}\n{key}")
            file.flush()
            tls.load_cert_chain(file.name, password="")
    return Server(url, tls, cluster.get("tls-server-name"), str(token or "").strip())


def _pem(folder: Path, entry: Obj, key: str) -> str:
    if entry.get(f"{key}-data"):
        return base64.b64decode(entry[f"{key}-data"]).decode()
    return (folder / str(entry[key])).read_text() if entry.get(key) else ""


def _run_plugin(folder: Path, plugin: Obj) -> Obj:
    """The status of the ExecCredential that a credential plugin prints."""
    command = str(plugin["command"])
    argv = [str(folder / command) if os.sep in command else command, *map(str, plugin.get("args") or [])]
    asked = {"apiVersion": plugin.get("apiVersion"), "kind": "ExecCredential", "spec": {"interactive": False}}
    env = {**os.environ, **{item["name"]: item["value"] for item in plugin.get("env") or []}}
    env["KUBERNETES_EXEC_INFO"] = orjson.dumps(asked).decode()
    try:
        ran = subprocess.run(
            argv, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=_PLUGIN_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise SuiteError(f"the credential plugin {command} gave no answer in {_PLUGIN_SECONDS} s") from None
    if ran.returncode:
        raise SuiteError(
            f"the credential plugin {command} exited with {ran.returncode}: {ran.stderr.strip()}"
        )
    return dict(dig(orjson.loads(ran.stdout), "status", default={}))
