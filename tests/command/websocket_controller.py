"""A small controller for OpenSandbox's direct sandboxes. It watches over WebSocket, as Java operators do.

It uses no Kubernetes client: http.client sends its requests, and websocket-client reads its watches.
"""

import base64
import http.client
import json
import os
import queue
import ssl
import threading
import time
from pathlib import Path

import websocket

SANDBOXES = "/apis/sandbox.opensandbox.io/v1alpha1", "batchsandboxes"
PODS = "/api/v1", "pods"
LABELS = "batch-sandbox.sandbox.opensandbox.io"

config = json.loads(Path(os.environ["KUBECONFIG"]).read_text())
cluster = config["clusters"][0]["cluster"]
host = cluster["server"].removeprefix("https://")
tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
token = {"Authorization": f"Bearer {config['users'][0]['user']['token']}"}
namespace = config["contexts"][0]["context"]["namespace"]
stirred = queue.SimpleQueue()


def path(kind, *rest):
    return "/".join([kind[0], "namespaces", namespace, kind[1], *rest])


def send(method, url, body=None):
    media_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
    connection = http.client.HTTPSConnection(host, context=tls)
    try:
        connection.request(method, url, body and json.dumps(body), token | {"Content-Type": media_type})
        reply = connection.getresponse()
        if reply.status >= 300:
            raise OSError(f"{method} {url}: {reply.read()}")
        return json.load(reply)
    finally:
        connection.close()


def watch(kind):
    """Nothing but an event starts a pass, so a lost event fails the scenario."""
    while True:
        url = f"wss://{host}{path(kind)}?watch=true"
        socket = websocket.create_connection(url, header=token, sslopt={"context": tls}, http_no_proxy=["*"])
        while message := socket.recv():
            stirred.put(json.loads(message)["type"])


def is_ready(pod):
    conditions = {each["type"]: each["status"] for each in pod["status"].get("conditions", [])}
    return conditions.get("Ready") == "True" and "deletionTimestamp" not in pod["metadata"]


def reconcile(sandbox, pods):
    meta, spec = sandbox["metadata"], sandbox["spec"]
    if "template" not in spec or "deletionTimestamp" in meta:
        return
    owner = {key: sandbox[key] for key in ("apiVersion", "kind")} | {"name": meta["name"], "uid": meta["uid"]}
    own = []
    for index in range(spec["replicas"]):
        name = f"{meta['name']}-{index}"
        if name not in pods:
            metadata = spec["template"].get("metadata", {})
            labels = metadata.get("labels", {}) | {
                f"{LABELS}/name": meta["name"],
                f"{LABELS}/pod-index": str(index),
            }
            metadata = metadata | {
                "name": name,
                "labels": labels,
                "ownerReferences": [owner | {"controller": True}],
            }
            pods[name] = send("POST", path(PODS), {"metadata": metadata, "spec": spec["template"]["spec"]})
        own.append(pods[name])
    addresses = [pod["status"]["podIP"] for pod in own if "podIP" in pod["status"]]
    notes = {"sandbox.opensandbox.io/endpoints": json.dumps(addresses)}
    if not notes.items() <= meta.get("annotations", {}).items():
        send("PATCH", path(SANDBOXES, meta["name"]), {"metadata": {"annotations": notes}})
    ready = sum(map(is_ready, own))
    status = {"replicas": len(own), "allocated": len(addresses), "ready": ready}
    status |= {"observedGeneration": meta["generation"], "phase": "Succeed" if ready else "Pending"}
    status |= {f"task{state}": 0 for state in ("Running", "Succeed", "Failed", "Pending", "Unknown")}
    if not status.items() <= sandbox.get("status", {}).items():
        send("PATCH", path(SANDBOXES, meta["name"], "status"), {"status": status})


for kind in (SANDBOXES, PODS):
    threading.Thread(target=watch, args=(kind,), daemon=True).start()
while stirred.get():
    try:
        pods = {pod["metadata"]["name"]: pod for pod in send("GET", path(PODS))["items"]}
        for sandbox in send("GET", path(SANDBOXES))["items"]:
            reconcile(sandbox, pods)
    except OSError as error:
        print(error, flush=True)
        time.sleep(0.1)
        stirred.put("again")
