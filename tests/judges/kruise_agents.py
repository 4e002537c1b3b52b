"""Written histories of OpenKruise Agents."""

from sandbox_conformance.apis.kruise_agents import wire
from sandbox_conformance.apis.kruise_agents.wire import CLAIMS, SANDBOXES, SETS
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import PODS

from .histories import READY, History, spec

POD = {"spec": {"containers": [{"name": "main", "image": "one"}]}}
TEMPLATE = {"spec": {"template": POD}}
GIVEN_BACK = {"metadata": {"annotations": dict.fromkeys(wire.RECYCLING, "true")}}
UNBOUND = {"metadata": {"annotations": {wire.OWNER: None, wire.LOCK: None}}}
LOCKED = {"metadata": {"annotations": {wire.LOCK: "lock"}}}
ALL_CLAIMED = {"status": {"conditions": [{"type": "Completed", "reason": "AllReplicasClaimed"}]}}
RUNS = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}
UP = "(Running, Ready)"
DONE = {"status": {"phase": "Completed", "claimedReplicas": 1}}


def phase(name):
    return {"status": {"phase": name}}


def counts(available, total):
    return {"status": {"availableReplicas": available, "replicas": total}}


class Sets(History):
    """Begins with the set "pool" and its members s1 and s2, each ready on its pod."""

    def __init__(self):
        super().__init__()
        self.put(SETS, "pool", TEMPLATE, spec(replicas=2, updateStrategy={"maxUnavailable": 1}), by="suite")
        self.member("s1").member("s2").put(SETS, "pool", counts(2, 2))

    def member(self, name):
        return self.sandbox(name, TEMPLATE, self.owner(SETS, "pool")).pod(name, READY).sandbox(name, RUNS)

    def sandbox(self, name, *patches, **options):
        return self.put(SANDBOXES, name, *patches, **options)

    def pod(self, name, *patches, by="kubelet"):
        return self.put(PODS, name, POD, self.owner(SANDBOXES, name), *patches, by=by)

    def claim(self, name="a", *patches):
        return self.put(CLAIMS, name, spec(templateName="pool"), *patches, by="suite")

    def take(self, sandbox="s1", claim="a", *patches, **options):
        """Gives the claim that member, or a new sandbox. The claim is made if need be."""
        if not self.get(CLAIMS, claim):
            self.claim(claim)
        annotations = {wire.OWNER: objects.uid(self.get(CLAIMS, claim)), wire.LOCK: "lock"}
        marks = {"annotations": annotations, "labels": {wire.CLAIMED: "true"}, "ownerReferences": None}
        return self.sandbox(sandbox, TEMPLATE, {"metadata": marks}, *patches, **options)

    def serve(self):
        """Claim "a" completes with s1, and the set refills."""
        return self.take().put(CLAIMS, "a", DONE).member("s3")
