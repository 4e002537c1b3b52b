"""What the server says of itself. A client that finds no kind here never asks for it."""

import pytest

from sandbox_conformance.apiserver import UNSUPPORTED_HEADER
from sandbox_conformance.kube.resources import Target


def resources_of(api):
    """Every entry of discovery, by its group version and name."""
    groups = api.ok("GET", "/apis")["groups"]
    roots = ["/api/v1", *(f"/apis/{each['groupVersion']}" for group in groups for each in group["versions"])]
    return {(root, entry["name"]): entry for root in roots for entry in api.ok("GET", root)["resources"]}


def test_the_groups_agree(fake, real):
    def groups(api):
        listed = {group["name"]: group for group in api.ok("GET", "/apis")["groups"]}
        return listed, {name: api.ok("GET", f"/apis/{name}") for name in listed}

    assert groups(fake) == groups(real)


def test_the_resources_agree(fake, real):
    ours, theirs = resources_of(fake), resources_of(real)
    assert ours.keys() == theirs.keys()
    for key, entry in theirs.items():
        entry.pop("storageVersionHash", None)
        if "all" in entry.get("categories", ()) and not fake.send("GET", "/".join(key)).ok:
            del entry["categories"]  # or `kubectl get all` would fail
        assert ours[key] | {"verbs": sorted(ours[key]["verbs"])} == entry | {"verbs": sorted(entry["verbs"])}


def test_all_that_is_listed_is_served_or_refused_as_a_limit(fake):
    methods = {"get": "GET", "create": "POST", "update": "PUT"}
    limits = set()
    for (root, name), entry in resources_of(fake).items():
        plural, _, subresource = name.partition("/")
        namespace = f"/namespaces/{fake.namespace}" if entry["namespaced"] else ""
        path = f"{root}{namespace}/{plural}" + (f"/a/{subresource}" if subresource else "")
        reply = fake.send(next(methods[verb] for verb in methods if verb in entry["verbs"]), path, {})
        if UNSUPPORTED_HEADER in reply.headers:
            limits.add(name)
        else:
            assert reply.status != 404 or reply.json()["details"]["name"] == Target.parse(path).name, path
    assert limits >= {"deployments", "poddisruptionbudgets/status", "pods/log", "tokenreviews"}
    assert not limits & {"pods", "pods/status", "widgets"}


@pytest.mark.parametrize(
    "path",
    [
        "/apis/monitoring.coreos.com/v1",
        "/apis/policy/v1beta1",
        "/apis/policy/v1beta1/poddisruptionbudgets",
        "/apis/apps/v1/clonesets",
        "/apis/apps/v1/namespaces/default/deployments/a/nothing",
        "/api/v1/nothings",
    ],
)
def test_what_exists_nowhere_gets_a_plain_404(api, path):
    response = api.send("GET", path)
    assert (response.status, response.headers) == (404, {})


def test_the_version_has_the_same_fields(fake, real):
    ours, theirs = fake.ok("GET", "/version"), real.ok("GET", "/version")
    assert ours.keys() == theirs.keys()
    assert all(isinstance(value, str) for value in ours.values())
