"""The toy's reference controller. It keeps no cache: a watch only wakes it; each pass lists everything."""

import argparse
import json
import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from kubernetes import config

Obj = dict[str, Any]

PODS = "/api/v1/{}pods"
RACKS = "/apis/toy.example.com/v1/{}racks"
TICKETS = "/apis/toy.example.com/v1/{}tickets"
RETRY_SECONDS = 0.25


class Controller:
    def __init__(self, kubeconfig: str) -> None:
        # The client's typed APIs would triple the time to start, which every scenario pays.
        self.client: Any = config.new_client_from_config(kubeconfig)
        self.stirred = threading.Event()

    def run(self) -> None:
        for kind in (PODS, RACKS, TICKETS):
            threading.Thread(target=self.watch, args=(kind,), daemon=True).start()
        while self.stirred.wait():
            self.stirred.clear()
            try:
                for rack in self.all(RACKS):
                    self.reconcile(rack)
            except Exception as error:
                logging.warning("%s", error)
                time.sleep(RETRY_SECONDS)
                self.stirred.set()

    def reconcile(self, rack: Obj) -> None:
        name, namespace, uid = (rack["metadata"][key] for key in ("name", "namespace", "uid"))
        tickets = [
            each
            for each in self.all(TICKETS)
            if (each["metadata"]["namespace"], each["spec"]["rack"]) == (namespace, name)
        ]
        pods = {
            pod["metadata"]["name"]: pod
            for pod in self.all(PODS)
            if pod["metadata"].get("labels", {}).get("rack") == uid
            and "deletionTimestamp" not in pod["metadata"]
        }
        held = {ticket.get("status", {}).get("pod") for ticket in tickets}
        idle, waiting = [pod for name, pod in pods.items() if name not in held], 0
        for ticket in tickets:
            status = ticket.get("status", {"pod": "", "ready": False})
            pod = pods.get(status["pod"]) or self.take(idle)
            waiting += pod is None
            due = {"pod": pod["metadata"]["name"] if pod else "", "ready": bool(pod and is_ready(pod))}
            if due != status:
                self.request("PUT", path(TICKETS, ticket) + "/status", {**ticket, "status": due})
        wanted = self.wanted(rack, tickets) + waiting
        kept = [pod for pod in idle if self.is_current(pod, rack)][:wanted]
        for pod in (pod for pod in idle if pod not in kept):
            self.request("DELETE", path(PODS, pod))
        for _ in range(wanted - len(kept)):
            self.request("POST", PODS.format(f"namespaces/{namespace}/"), new_pod(rack))

    def take(self, idle: list[Obj]) -> Obj | None:
        if pod := next(filter(is_ready, idle), None):
            idle.remove(pod)
        return pod

    def wanted(self, rack: Obj, tickets: list[Obj]) -> int:
        return int(rack["spec"]["spares"])

    def is_current(self, pod: Obj, rack: Obj) -> bool:
        return bool(pod["spec"]["containers"][0]["image"] == rack["spec"]["image"])

    def all(self, kind: str) -> list[Obj]:
        return list(json.loads(self.request("GET", kind.format("")).data)["items"])

    def watch(self, kind: str) -> None:
        while True:
            try:
                events = self.request("GET", kind.format("") + "?watch=true")
                self.stirred.set()  # for what happened between two watches
                for _ in events.stream():
                    self.stirred.set()
            except Exception as error:
                logging.warning("watching: %s", error)
            time.sleep(RETRY_SECONDS)

    def request(self, method: str, target: str, body: Obj | None = None) -> Any:
        headers = {"Content-Type": "application/json"}
        sent = self.client.param_serialize(
            method, target, header_params=headers, body=body, auth_settings=["BearerToken"]
        )
        reply = self.client.call_api(*sent).response
        if reply.status >= 300:
            raise OSError(f"{method} {target}: {reply.data.decode()}")
        if method != "GET":
            reply.drain_conn()
        return reply


def path(kind: str, obj: Obj) -> str:
    return kind.format(f"namespaces/{obj['metadata']['namespace']}/") + f"/{obj['metadata']['name']}"


def is_ready(pod: Obj) -> bool:
    conditions = pod.get("status", {}).get("conditions", [])
    return any((each["type"], each["status"]) == ("Ready", "True") for each in conditions)


def new_pod(rack: Obj) -> Obj:
    name, uid = rack["metadata"]["name"], rack["metadata"]["uid"]
    owner = {"apiVersion": rack["apiVersion"], "kind": "Rack", "name": name, "uid": uid, "controller": True}
    return {
        "metadata": {"generateName": f"{name}-", "labels": {"rack": uid}, "ownerReferences": [owner]},
        "spec": {"containers": [{"name": "main", "image": rack["spec"]["image"]}]},
    }


def main(make: Callable[[str], Controller] = Controller) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--kubeconfig", required=True)
    make(parser.parse_known_args()[0].kubeconfig).run()


if __name__ == "__main__":
    main()
