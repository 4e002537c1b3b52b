"""Which of a file's roles count, and for what. tests/apiserver/test_roles_as_real.py asks a real server."""

import asyncio

import orjson
import pytest

from sandbox_conformance.apiserver import ApiServer
from sandbox_conformance.errors import UsageError
from sandbox_conformance.gateway import Gateway
from sandbox_conformance.gateway.roles import load_rules
from sandbox_conformance.kube.resources import CONFIG_MAPS, EVENTS, LEASES, NAMESPACES, PODS
from sandbox_conformance.kube.transport import JSON, MERGE_PATCH, PROTOBUF, Request, Response

SERVES = '{apiGroups: ["", example.com], resources: [pods, pools], verbs: [list]}'
MAPS = '{apiGroups: [""], resources: [configmaps], verbs: ["*"]}'
ELECTION = f"""
---
kind: Role
metadata: {{name: election, namespace: system}}
rules:
- {MAPS}
- {{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}}
- {{apiGroups: [""], resources: [events], verbs: [create, patch]}}
- {{apiGroups: [""], resources: [secrets], resourceNames: [certificate], verbs: [get]}}
"""


def role(kind, name, *rules, more=""):
    return f"\n---\n{{kind: {kind}, metadata: {{name: {name}}}, rules: [{', '.join(rules)}], {more}}}"


def binding(name, subject="kind: ServiceAccount, name: controller", kind="ClusterRole", metadata=""):
    scope = "ClusterRoleBinding" if kind == "ClusterRole" and not metadata else "RoleBinding"
    reference = f"roleRef: {{kind: {kind}, name: '{name}'}}"
    return f"\n---\n{{kind: {scope}, metadata: {{{metadata}}}, {reference}, subjects: [{{{subject}}}]}}"


class Controller:
    def __init__(self, path, text, server=None):
        path.write_text(text)
        self.server = server or ApiServer()
        for name in ("one", "two"):
            self.server.answer(
                Request("POST", NAMESPACES.path(), {}, orjson.dumps({"metadata": {"name": name}}))
            )
        self.gateway = Gateway(self.server, ["one", "two"], load_rules(path))

    def send(self, method, path, body=None):
        data = body if isinstance(body, bytes) else orjson.dumps(body) if body else b""
        form = PROTOBUF if isinstance(body, bytes) else MERGE_PATCH if method == "PATCH" else JSON
        return asyncio.run(self.gateway.send(Request(method, path, {}, data, form)))

    def may(self, *request):
        return self.send(*request).status != 403

    def may_review(self, **attributes):
        path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
        return self.send("POST", path, {"spec": {"resourceAttributes": attributes}}).json()["status"][
            "allowed"
        ]


@pytest.fixture
def under(tmp_path):
    return lambda *arguments: Controller(tmp_path / "roles.yaml", *arguments)


def test_a_role_of_its_own_namespace_lets_the_controller_lead_and_no_more(under):
    controller = under(role("ClusterRole", "main", SERVES) + ELECTION)
    lease = {"metadata": {"name": "leader"}}
    assert controller.send("POST", LEASES.path("one"), lease).status == 201
    assert controller.may("GET", LEASES.path("one", "leader"))
    assert controller.may("GET", "/api/v1/namespaces/one/secrets/certificate")
    assert controller.gateway.missing_permissions == set()
    assert not controller.may("DELETE", LEASES.path("one", "leader"))
    assert not controller.may("POST", LEASES.path("two"), lease)
    assert not controller.may("GET", "/api/v1/namespaces/two/secrets/certificate")
    refusal = controller.send("GET", CONFIG_MAPS.path("one")).json()["message"]
    assert "list configmaps where sandboxes live; a Role allows it only in the controller's own" in refusal
    assert controller.send("GET", CONFIG_MAPS.path()).json()["message"].endswith("list configmaps")


def test_reviews_agree_with_that(under):
    controller = under(role("ClusterRole", "main", SERVES) + ELECTION)
    assert controller.may_review(verb="update", group=LEASES.group, resource="leases", namespace="one")
    assert not controller.may_review(verb="list", resource="configmaps", namespace="one")
    assert controller.may_review(verb="list", resource="configmaps", namespace="system")
    assert (controller.gateway.missing_permissions, controller.gateway.broken) == (set(), "")


def field(number, value):
    return bytes([number << 3 | 2, len(value)]) + value


@pytest.mark.parametrize(("kind", "allowed"), [("Lease", True), ("Pod", False)])
def test_such_a_role_allows_only_the_events_of_a_lease(under, kind, allowed):
    controller = under(role("ClusterRole", "main", SERVES) + ELECTION)
    event = {"metadata": {"name": "e"}, "involvedObject": {"kind": kind, "namespace": "one", "name": "a"}}
    assert controller.server.answer(Request("POST", EVENTS.path("one"), {}, orjson.dumps(event))).ok
    assert controller.may("POST", EVENTS.path("one"), event) == allowed
    assert (
        controller.may("POST", EVENTS.path("one"), b"k8s\0" + field(2, field(2, field(1, kind.encode()))))
        == allowed
    )
    assert controller.may("PATCH", EVENTS.path("one", "e"), {"count": 2}) == allowed


@pytest.mark.parametrize(
    "beside",
    ["", role("ClusterRole", "settings", "{apiGroups: [example.com], resources: [settings], verbs: [list]}")],
    ids=["alone", "beside a cluster-wide custom kind"],
)
def test_the_role_of_a_controller_that_serves_one_namespace_counts_there(under, beside):
    services = '{apiGroups: [""], resources: [services], verbs: [list]}'
    controller = under(role("Role", "main", SERVES, services) + ELECTION + beside)
    assert controller.may("GET", "/api/v1/namespaces/one/services")
    assert not controller.may("GET", "/api/v1/namespaces/two/services")
    assert not controller.may("GET", PODS.path())
    assert not controller.may("GET", CONFIG_MAPS.path("one"))


DEPLOYMENT = "\n---\n{kind: Deployment, spec: {template: {spec: {serviceAccountName: controller}}}}"
OTHER = "kind: ServiceAccount, name: router"


@pytest.mark.parametrize(
    ("more", "counts"),
    [
        ("", False),
        (binding("maps"), True),
        (binding("maps", metadata="namespace: system"), False),
        (binding("maps", OTHER) + DEPLOYMENT, False),
        (binding("maps", OTHER), True),
        (binding("maps", "kind: Group, name: admins"), False),
        (binding("maps", "kind: Group, name: 'system:serviceaccounts:system'"), True),
        (binding("maps", "kind: User, name: 'system:serviceaccount:system:controller'"), True),
        (binding("cluster-admin"), True),
        (binding("system:auth-delegator"), False),
    ],
)
def test_only_roles_that_are_bound_to_the_controller_count(under, more, counts):
    roles = role("ClusterRole", "main", SERVES) + role("ClusterRole", "maps", MAPS) + binding("main")
    assert under(roles + more).may("GET", CONFIG_MAPS.path("one")) == counts


def test_a_binding_finds_no_role_of_another_namespace(under):
    for namespace, counts in (("system", True), ("elsewhere", False)):
        bound = binding("election", kind="Role", metadata=f"namespace: {namespace}")
        assert under(ELECTION + bound).may("GET", LEASES.path("one", "leader")) == counts


@pytest.mark.parametrize(
    ("selector", "counts"),
    [
        ("matchLabels: {part: 'yes'}", True),
        ("matchLabels: {part: 'no'}", False),
        ("matchExpressions: [{key: part, operator: Exists}]", True),
        ("matchExpressions: [{key: part, operator: NotIn, values: ['yes']}]", False),
    ],
)
def test_an_aggregated_role_has_the_rules_of_its_parts_in_place_of_its_own(under, selector, counts):
    whole = role(
        "ClusterRole", "whole", SERVES, more=f"aggregationRule: {{clusterRoleSelectors: [{{{selector}}}]}}"
    )
    controller = under(whole + role("ClusterRole", "maps, labels: {part: 'yes'}", MAPS) + binding("whole"))
    assert controller.may("GET", CONFIG_MAPS.path("one")) == counts
    assert not controller.may("GET", PODS.path("one"))


@pytest.mark.parametrize(
    ("version", "verbs", "missing"),
    [
        ("v1.34.3", "get", set()),
        ("v1.34.3", "create", {"get pods/exec"}),
        ("v1.35.0-eks", "get", {"create pods/exec"}),
        ("v1.35.0-eks", "get, create", set()),
    ],
)
def test_an_exec_over_websocket_needs_what_the_clusters_version_asks(under, version, verbs, missing):
    class OfThatVersion(ApiServer):
        async def send(self, request):
            is_asked = request.path == "/version"
            return Response(200, orjson.dumps({"gitVersion": version})) if is_asked else self.answer(request)

    rule = f'{{apiGroups: [""], resources: [pods/exec], verbs: [{verbs}]}}'
    controller = under(role("ClusterRole", "main", rule), OfThatVersion())
    controller.send("GET", PODS.path("one", "p", "exec"))
    assert controller.gateway.missing_permissions == missing


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("kind: ConfigMap", "no Role or ClusterRole"),
        ("{kind: List, items: 3}", "List: items must be a list of mappings"),
        (role("Role", "r", "{verb: [get]}"), "Role r: .*verb"),
        (role("Role", "r", "{verbs: get}"), "Role r: verbs must be a list of strings"),
        (role("Role", "r", "get"), "Role r: rules must be a list of mappings"),
        (
            ELECTION + "---\n{kind: RoleBinding, metadata: {name: b}}",
            "RoleBinding b: roleRef must name a Role",
        ),
        (
            ELECTION + "---\n{kind: RoleBinding, metadata: {name: b}, subjects: x}",
            "RoleBinding b: subjects must",
        ),
        (
            role(
                "ClusterRole", "r", more="aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: true}}]}"
            )
            + role("ClusterRole", "part"),
            "ClusterRole r: matchLabels must be a mapping of strings",
        ),
    ],
)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(under, text, cause):
    with pytest.raises(UsageError, match=rf"roles\.yaml: {cause}"):
        under(text)
