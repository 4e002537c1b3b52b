"""`--cluster existing`, against `serve --cluster kwok`."""

import asyncio
import dataclasses
import json

import pytest

from sandbox_conformance.cluster import ClusterInfo, Start, connect, open_site, provision, resource_of
from sandbox_conformance.cluster.existing import missing_crds_added
from sandbox_conformance.errors import SuiteError, UsageError
from sandbox_conformance.kube.client import Client
from sandbox_conformance.kube.objects import name, pod_ready, terminating
from sandbox_conformance.kube.resources import CRDS, NAMESPACES, NODES, PODS


def ask(info, request):
    async def main():
        async with connect(info, []) as transport:
            return await request(Client(transport))

    return asyncio.run(main())


def living(info, resource):
    listing = ask(info, lambda client: client.list(resource))
    return {name(obj): obj["metadata"]["resourceVersion"] for obj in listing["items"] if not terminating(obj)}


def test_a_run_changes_no_crd_and_leaves_the_cluster_as_it_was(kwok, served_kwok, make_crd, run_on):
    ours = make_crd()
    ours["spec"]["names"]["shortNames"] = ["wd"]
    before = [living(kwok, resource) for resource in (CRDS, NAMESPACES, NODES)]

    async def story(site, pods):
        await pods.create()
        await pods.until(pod_ready)

    with provision("existing", [ours], kubeconfig=served_kwok, context="sandbox-conformance") as info:
        assert set(info.versions) == {"kube-apiserver", "kwok"}
        run_on(ClusterInfo(**json.loads(json.dumps(dataclasses.asdict(info)))), story)
    assert [living(kwok, resource) for resource in (CRDS, NAMESPACES, NODES)] == before


def test_an_added_crd_is_removed_unless_someone_else_has_come_to_use_it(kwok, make_crd):
    gizmo = make_crd("Gizmo")
    with missing_crds_added(kwok, [make_crd(), make_crd("Gadget"), gizmo]):
        assert "gadgets.example.com" in living(kwok, CRDS)
        ask(
            kwok,
            lambda client: client.create(resource_of(gizmo), "default", {"metadata": {"name": "theirs"}}),
        )
    assert set(living(kwok, CRDS)) == {"widgets.example.com", "gizmos.example.com"}


def test_a_crd_of_another_version_is_reported_and_not_replaced(kwok, make_crd):
    newer = make_crd()
    newer["spec"]["versions"][0]["name"] = "v2"
    with pytest.raises(SuiteError, match="does not serve v2"), missing_crds_added(kwok, [newer]):
        pass


def test_a_kubelet_that_ignores_a_cue_is_reported(kwok, pods_in):
    async def main():
        async with open_site(kwok, []) as site:
            site.pods.start = Start.PENDING
            pod = await pods_in(site.client, site.namespaces[0]).create()
            await site.pods.advance(pod, Start.PENDING)
            running = {"status": {"phase": "Running"}}
            await site.client.patch(PODS, site.namespaces[0], "p", running, subresource="status")
            await site.pods.catch_up()
            assert isinstance(site.pods.failure, SuiteError)
            assert "kwok-stages.yaml" in str(site.pods.failure)

    asyncio.run(main())


def test_a_cluster_without_kwok_is_refused(start_serve, tmp_path, monkeypatch):
    monkeypatch.setattr("sandbox_conformance.cluster.probes.PROBE_SECONDS", 0.1)
    path = tmp_path / "kubeconfig"
    with (
        start_serve("embedded", path),
        pytest.raises(SuiteError, match="no KWOK has made node"),
        provision("existing", [], kubeconfig=path, context="sandbox-conformance"),
    ):
        pass


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        ("existing", ["context"], "needs both"),
        ("existing", ["kubeconfig"], "needs both"),
        ("embedded", ["kubeconfig", "context"], "go with --cluster existing"),
        ("kwock", [], "the nearest is 'kwok'"),
    ],
)
def test_the_cluster_must_be_named_in_full(kind, given, message, tmp_path):
    options = {"kubeconfig": tmp_path / "kubeconfig", "context": "c"}
    with (
        pytest.raises(UsageError, match=message),
        provision(kind, [], **{key: options[key] for key in given}),
    ):
        pass
