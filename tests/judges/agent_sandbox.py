"""Written histories in the terms of agent-sandbox. A sandbox's pod has the sandbox's name."""

from sandbox_conformance.apis.agent_sandbox.wire import CLAIMS, POOLS, SANDBOXES, TEMPLATES
from sandbox_conformance.kube.resources import PODS

from .histories import READY, History, spec

ORPHANED = {"metadata": {"ownerReferences": []}}


def says(status="True", **more):
    return {"status": {"conditions": [{"type": "Ready", "status": status, **more}]}}


def of_image(image):
    return {"spec": {"podTemplate": {"spec": {"containers": [{"name": "main", "image": image}]}}}}


def naming(sandbox):
    return {"status": {"sandbox": {"name": sandbox}}}


class Claims(History):
    """Begins with a template, a pool named "pool", and its members, which have no pods yet."""

    def __init__(self, members="s1 s2"):
        super().__init__()
        self.put(TEMPLATES, "template", of_image("v1"), by="suite")
        self.pool(replicas=len(members.split()), sandboxTemplateRef={"name": "template"})
        for name in members.split():
            self.member(name)

    def pool(self, name="pool", **fields):
        return self.put(POOLS, name, spec(**fields), by="suite")

    def member(self, name, pool="pool"):
        return self.put(SANDBOXES, name, self.owner(POOLS, pool), of_image("v1"))

    def sandbox(self, name, *patches, by="controller"):
        return self.put(SANDBOXES, name, *patches, by=by)

    def pod(self, name, *patches, of=None, by="controller"):
        return self.put(PODS, name, self.owner(SANDBOXES, of or name), *(patches or [READY]), by=by)

    def claim(self, name="a", pool="pool", **fields):
        return self.put(CLAIMS, name, spec(warmPoolRef={"name": pool}, **fields), by="suite")

    def adopt(self, sandbox, claim="a"):
        return self.sandbox(sandbox, self.owner(CLAIMS, claim))

    def report(self, claim, *patches):
        return self.put(CLAIMS, claim, *patches)

    def serve(self, sandbox="s1", claim="a", **fields):
        return self.claim(claim, **fields).adopt(sandbox, claim).report(claim, naming(sandbox))
