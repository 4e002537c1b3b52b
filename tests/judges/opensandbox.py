"""Written histories in the terms of OpenSandbox. Pods are named in one string, such as "p1 p2"."""

import json

from sandbox_conformance.apis.opensandbox import wire
from sandbox_conformance.apis.opensandbox.wire import POOLS, SANDBOXES
from sandbox_conformance.kube.resources import PODS

from .histories import READY, TERMINATING, History


def record(granted=None, asked=None, released=None):
    lists = {wire.ALLOC_STATUS: granted, wire.ALLOC_RELEASE: asked, wire.ALLOC_RELEASED: released}
    texts = {key: json.dumps({"pods": names.split()}) for key, names in lists.items() if names is not None}
    return {"metadata": {"annotations": texts}}


def running(image):
    return {"spec": {"containers": [{"name": "main", "image": image}]}}


class Pools(History):
    """Begins with a pool named "pool" and its ready pods."""

    def __init__(self, pods="p1 p2 p3 p4", recycle="Delete"):
        super().__init__()
        self.pool(recycleStrategy={"type": recycle}, template=running("v1"))
        self.capacity(bufferMin=0, bufferMax=9, poolMin=0, poolMax=9)
        for name in pods.split():
            self.new_pod(name)

    def pool(self, name="pool", **spec):
        return self.put(POOLS, name, {"spec": spec}, by="suite")

    def capacity(self, **limits):
        return self.pool(capacitySpec=limits)

    def new_pod(self, name, status=READY, pool="pool"):
        return self.put(PODS, name, self.owner(POOLS, pool), running("v1"), status)

    def direct_pod(self, name, status=READY):
        return self.put(PODS, name, self.owner(SANDBOXES, name.partition("-")[0]), status)

    def pod(self, name, *patches):
        return self.put(PODS, name, *patches, by="kubelet")

    def lose(self, name):
        return self.remove(PODS, name, by="suite")

    def kill(self, name):
        return self.put(PODS, name, TERMINATING)

    def ask(self, replicas, name="a", **spec):
        """The client creates a pooled sandbox, or changes it."""
        pooled = {} if self.get(SANDBOXES, name) else {"poolRef": "pool"}
        return self.put(SANDBOXES, name, {"spec": {**pooled, "replicas": replicas, **spec}}, by="suite")

    def direct(self, replicas, pods=""):
        self.ask(replicas, poolRef=None, template=running("v1"))
        for name in pods.split():
            self.direct_pod(name)
        return self

    def grant(self, granted=None, name="a", **lists):
        """The controller writes the record."""
        return self.put(SANDBOXES, name, record(granted, **lists))

    def serve(self, pods, name="a", **spec):
        return self.ask(len(pods.split()), name, **spec).grant(pods, name)

    def release(self, pods, name="a"):
        return self.grant(name=name, released=pods)

    def give_back(self, pods, name="a"):
        return self.put(SANDBOXES, name, record(asked=pods), by="suite")

    def report(self, name="a", resource=SANDBOXES, **status):
        return self.put(resource, name, {"status": status})

    def observe(self, name="a", resource=SANDBOXES):
        generation = self.get(resource, name)["metadata"]["generation"]
        return self.report(name, resource, observedGeneration=generation)
