"""The toy's model answer. It keeps no cache: a watch only wakes it, and each pass lists everything."""

import argparse
import json
import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from kubernetes import client, config

Obj = dict[str, Any]

API = ("toy.example.com", "v1")
RETRY_SECONDS = 0.25


class Controller:
    def __init__(self, kubeconfig: str) -> None:
        connection = config.new_client_from_config(kubeconfig)
        self.core: Any = client.CoreV1Api(connection)
        self.custom: Any = client.CustomObjectsApi(connection)
        self.stirred = threading.Event()

    def run(self) -> None:
        for plural in ("pods", "racks", "tickets"):
            threading.Thread(target=self.watch, args=(plural,), daemon=True).start()
        while self.stirred.wait():
            self.stirred.clear()
            try:
                for rack in self.all("racks"):
                    self.reconcile(rack)
            except Exception as error:
                logging.warning("%s", error)
                time.sleep(RETRY_SECONDS)
                self.stirred.set()

    def reconcile(self, rack: Obj) -> None:
        name, namespace, uid = (rack["metadata"][key] for key in ("name", "namespace", "uid"))
        tickets = [
            each
            for each in self.all("tickets")
            if (each["metadata"]["namespace"], each["spec"]["rack"]) == (namespace, name)
        ]
        pods = {
            pod["metadata"]["name"]: pod
            for pod in self.all("pods")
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
                self.custom.replace_namespaced_custom_object_status(
                    *API, namespace, "tickets", ticket["metadata"]["name"], {**ticket, "status": due}
                )
        wanted = self.wanted(rack, tickets) + waiting
        kept = [pod for pod in idle if self.is_current(pod, rack)][:wanted]
        for pod in (pod for pod in idle if pod not in kept):
            self.core.delete_namespaced_pod(pod["metadata"]["name"], namespace)
        for _ in range(wanted - len(kept)):
            self.core.create_namespaced_pod(namespace, new_pod(rack))

    def take(self, idle: list[Obj]) -> Obj | None:
        if pod := next(filter(is_ready, idle), None):
            idle.remove(pod)
        return pod

    def wanted(self, rack: Obj, tickets: list[Obj]) -> int:
        return int(rack["spec"]["spares"])

    def is_current(self, pod: Obj, rack: Obj) -> bool:
        return bool(pod["spec"]["containers"][0]["image"] == rack["spec"]["image"])

    def all(self, plural: str) -> list[Obj]:
        return list(json.load(self.request(plural))["items"])

    def watch(self, plural: str) -> None:
        while True:
            try:
                events = self.request(plural, watch=True)
                self.stirred.set()  # for what happened between two watches
                for _ in events.stream():
                    self.stirred.set()
            except Exception as error:
                logging.warning("watching %s: %s", plural, error)
            time.sleep(RETRY_SECONDS)

    def request(self, plural: str, **query: bool) -> Any:
        if plural == "pods":
            return self.core.list_pod_for_all_namespaces(_preload_content=False, **query)
        return self.custom.list_cluster_custom_object(*API, plural, _preload_content=False, **query)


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
