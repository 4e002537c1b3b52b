"""A CRD that needs no webhook is served in each of its versions."""

import pytest

BETA = {"apiVersion": "example.com/v1beta1", "kind": "Gadget"}


def gadgets(api, version="v1beta1"):
    return f"/apis/example.com/{version}/namespaces/{api.namespace}/gadgets"


def test_each_version_shows_the_stored_object_through_its_own_schema(api):
    made = api.ok("POST", gadgets(api), {**BETA, "metadata": {"name": "a"}, "spec": {"least": 2}})
    # The storage version has no `shade`, and a default for `size`.
    assert (made["apiVersion"], made["spec"]) == (BETA["apiVersion"], {"least": 2, "size": 1})
    stored = api.ok("PATCH", "gadgets/a", {"spec": {"share": 1}})
    assert (stored["apiVersion"], stored["spec"]) == ("example.com/v1", {"least": 2, "size": 1, "share": 1})
    [listed], [(_, watched)] = api.ok("GET", gadgets(api))["items"], api.events(gadgets(api), 1)
    for shown in (listed, watched):
        assert (shown["apiVersion"], shown["spec"]) == (made["apiVersion"], made["spec"])


def test_a_write_that_changes_nothing_in_storage_makes_no_version(api):
    api.create("gadgets", "a", {"least": 1})
    # The first one changes a real server's managedFields.
    made = api.ok("PUT", f"{gadgets(api)}/a/status", api.ok("GET", f"{gadgets(api)}/a"))
    written = api.ok("PUT", f"{gadgets(api)}/a/status", api.ok("GET", f"{gadgets(api)}/a"))
    assert written["metadata"]["resourceVersion"] == made["metadata"]["resourceVersion"]


@pytest.mark.parametrize("version", ["v1alpha1", "v2"])
def test_a_version_that_is_not_served(api, version):
    assert api.send("GET", gadgets(api, version)).status == 404
