"""However a controller deletes an object, the servers' real replies tie the deletion to its request."""

import copy
import time

import pytest

from sandbox_conformance.gateway import Gateway
from sandbox_conformance.history import Change, assign_blame, find_suspects
from sandbox_conformance.kube import objects
from sandbox_conformance.kube.resources import PODS, Resource
from sandbox_conformance.kube.transport import JSON

KINDS = {"pods": PODS, "widgets": Resource("example.com", "v1", "widgets", "Widget")}
FORMS = {
    "object": JSON,
    "table": f"{JSON};as=Table;v=v1;g=meta.k8s.io",
    "metadata": f"{JSON};as=PartialObjectMetadata;v=v1;g=meta.k8s.io,{JSON}",
}


def deletion_of(api, plural, made, act):
    """Whether the start of the deletion of "a" is the controller's, and whether it is suspected."""
    gateway, controller = Gateway(api.transport, [api.namespace]), copy.copy(api)
    controller.transport = gateway
    act(controller)
    api.wait_for(f"{plural}/a", lambda reply: reply.status == 404 or objects.terminating(reply.json()))
    api.create(plural, "end")
    history = [Change(objects.version(made), 0, KINDS[plural], None, made)]
    for event, obj in api.events(plural, until="end", resourceVersion=made["metadata"]["resourceVersion"]):
        after = None if event == "DELETED" else obj
        history.append(
            Change(objects.version(obj), time.monotonic(), KINDS[plural], history[-1].after, after)
        )
    assign_blame(history, gateway.calls, ())
    [deletion] = (change for change in history if change.deletes)
    return bool(deletion.call), deletion in find_suspects(history, gateway.calls, ())


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["/a", ""], ids=["one", "collection"])
@pytest.mark.parametrize(
    ("plural", "spec", "grace"),
    [("pods", {"nodeName": "none"}, "30"), ("pods", {"nodeName": "none"}, "0"), ("widgets", None, "0")],
    ids=["pod", "pod-at-once", "widget"],
)
def test_a_deletion(api, plural, spec, grace, name, form):
    def act(controller):
        accept = FORMS[form] if name else FORMS[form].replace("Metadata", "MetadataList")
        controller.ok("DELETE", plural + name, accept=accept, gracePeriodSeconds=grace)

    assert deletion_of(api, plural, api.create(plural, "a", spec), act) == (True, False)


def test_the_deletion_of_an_owner(api):
    owner = objects.uid(api.create("configmaps", "owner"))
    made = api.create(
        "pods",
        "a",
        ownerReferences=[{"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": owner}],
    )
    assert deletion_of(api, "pods", made, lambda it: it.ok("DELETE", "configmaps/owner")) == (True, False)


def test_a_dry_run_that_the_body_overrules(api):
    def act(controller):
        controller.ok("DELETE", "pods/a", {"gracePeriodSeconds": 0}, dryRun="All")

    assert deletion_of(api, "pods", api.create("pods", "a"), act) == (True, False)


def test_a_real_server_deletes_first_and_then_refuses_the_form_of_its_reply(real):
    def act(controller):
        accept = FORMS["metadata"].replace("Metadata", "MetadataList")
        assert controller.send("DELETE", "pods/a", accept=accept).status == 406

    assert deletion_of(real, "pods", real.create("pods", "a"), act) == (False, True)
