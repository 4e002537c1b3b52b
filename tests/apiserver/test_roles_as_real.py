"""With the same roles and bindings, the gateway and kube-apiserver allow the same requests."""

import contextlib
import copy
import dataclasses
import os
import random
import time

import pytest
import yaml

from sandbox_conformance.gateway import Gateway
from sandbox_conformance.gateway.roles import load_rules
from sandbox_conformance.kube import remote
from sandbox_conformance.kube.transport import PROTOBUF

SEEDS = int(os.environ.get("SANDBOX_CONFORMANCE_ROLE_SEEDS", "2"))
RBAC = "rbac.authorization.k8s.io"
REVIEWS = "/apis/authorization.k8s.io/v1"
APPLY = "application/apply-patch+yaml"
VERBS = ("get", "list", "watch", "create", "update", "patch", "delete", "deletecollection")
LEASES = "coordination.k8s.io"
# By plural: the group, the kind, what else a valid object needs, and subresources.
KINDS = {
    "pods": (
        "",
        "Pod",
        {"spec": {"containers": [{"name": "c", "image": "i"}]}},
        ("status", "exec", "attach"),
    ),
    "services": ("", "Service", {"spec": {"clusterIP": "None"}}, ("status",)),
    "configmaps": ("", "ConfigMap", {}, ()),
    "leases": (LEASES, "Lease", {}, ()),
    "widgets": ("example.com", "Widget", {"spec": {}}, ("status", "scale")),
}
NAMES = ("present", "absent")
URLS = ("/version", "/apis", "/api/v1", "/healthz", "/livez/ping", "/readyz/ping", "/logs", "/openid/v1/jwks")


def allow(verbs, group, resources, *names):
    return {
        "verbs": verbs.split(),
        "apiGroups": [group],
        "resources": resources.split(),
        "resourceNames": names,
    }


SERVES = [allow("list", "example.com", "widgets"), allow("list", "", "pods")]


@pytest.fixture
def install(real, tmp_path):
    """Gives two clients: the account itself, and one behind a gateway that was given the same manifests."""
    cleanup = contextlib.AsyncExitStack()
    account = {"kind": "ServiceAccount", "name": "controller", "namespace": real.namespace}
    real.create("serviceaccounts", "controller")
    real.ok("POST", "/api/v1/namespaces", {"metadata": {"name": f"{real.namespace}-system"}})
    for plural in KINDS:
        real.ok("POST", plural, manifest(plural, "present"))
    token = real.ok("POST", "serviceaccounts/controller/token", {"spec": {}})["status"]["token"]
    itself, gated = copy.copy(real), copy.copy(real)
    server = dataclasses.replace(real.transport._server, token=token)
    itself.transport = real.run(cleanup.enter_async_context(remote.dial(server)))

    def install(*grants):
        """A grant is a kind of role, where it is bound, and rules. "work" is where sandboxes live."""
        written = []
        for number, (kind, where, rules) in enumerate(grants):
            name = f"{real.namespace}-{number}"
            namespace = {"work": real.namespace, "system": f"{real.namespace}-system", None: ""}[where]
            role = {"kind": kind, "rules": [*rules, allow("get", "", "marks", name)]}
            binding = {"kind": "RoleBinding" if where else "ClusterRoleBinding", "subjects": [account]}
            binding["roleRef"] = {"apiGroup": RBAC, "kind": kind, "name": name}
            for each in (role, binding):
                is_local = not each["kind"].startswith("Cluster")
                path = f"/apis/{RBAC}/v1{f'/namespaces/{namespace}' * is_local}/{each['kind'].lower()}s"
                real.ok("POST", path, {**each, "metadata": {"name": name}})
                written.append(
                    {**each, "metadata": {"name": name, **({"namespace": where} if is_local else {})}}
                )
            deadline = time.monotonic() + 20
            while not review(itself, verb="get", resource="marks", name=name, namespace=namespace):
                assert time.monotonic() < deadline, "the server's authorizer has not seen the binding"
        (tmp_path / "roles.yaml").write_text(yaml.safe_dump_all(copy.deepcopy(each) for each in written))
        gated.transport = Gateway(real.transport, [real.namespace], load_rules(tmp_path / "roles.yaml"))
        return itself, gated

    yield install
    real.run(cleanup.aclose())


def manifest(plural, name):
    group, kind, rest, _ = KINDS[plural]
    return {"apiVersion": f"{group}/v1".lstrip("/"), "kind": kind, "metadata": {"name": name}, **rest}


def review(client, key="resourceAttributes", **attributes):
    return client.ok("POST", f"{REVIEWS}/selfsubjectaccessreviews", {"spec": {key: attributes}})["status"][
        "allowed"
    ]


def is_allowed(client, method, path, body=None, content_type=None, **query):
    """No request changes anything, so both clients meet the same objects."""
    dry = {} if method == "GET" or path.endswith(("exec", "attach")) else {"dryRun": "All"}
    response = client.send(method, path, body, content_type, **query, **dry)
    if response.stream:
        client.run(close(response.stream))
    return response.status != 403


async def close(stream):
    await stream.aclose()


def apply(client, plural, name):
    return is_allowed(client, "PATCH", f"{plural}/{name}", manifest(plural, name), APPLY, fieldManager="test")


def test_the_cases_that_a_plain_reading_of_rules_gets_wrong(install):
    rules = [
        allow("list watch", "", "configmaps", "present"),
        allow("create", "", "pods/exec"),
        allow("patch update", "", "services"),
    ]
    for client in install(
        ("ClusterRole", None, SERVES + rules), ("Role", "system", [allow("*", "", "secrets")])
    ):
        assert is_allowed(client, "GET", "configmaps", fieldSelector="metadata.name=present")
        assert not is_allowed(client, "GET", "configmaps", fieldSelector="metadata.name!=present")
        assert not is_allowed(client, "GET", "configmaps")
        old_watch = f"/api/v1/watch/namespaces/{client.namespace}/configmaps"
        assert not is_allowed(client, "GET", old_watch)
        assert is_allowed(client, "POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {})
        assert review(client, verb="list", resource="pods")
        assert not review(client, verb="delete", resource="pods")
        assert is_allowed(client, "POST", "pods/absent/exec")
        assert not is_allowed(client, "GET", "pods/absent/exec")
        assert apply(client, "services", "present")
        assert not apply(client, "services", "absent")
        assert not is_allowed(client, "PUT", "services/absent", manifest("services", "absent"))
        assert not is_allowed(client, "GET", "secrets")
        assert not is_allowed(client, "GET", "/metrics")
    assert client.transport.missing_permissions == {
        *(
            "list configmaps",
            "watch configmaps",
            "get pods/exec",
            "create services",
            "list secrets",
            "get /metrics",
        )
    }


def field(number, value):
    return bytes([number << 3 | 2, len(value)]) + value


def test_reviews_in_either_encoding_and_broken_ones(install, real):
    def ask(client, plural, spec):
        kind = {"access": b"SelfSubjectAccessReview", "rules": b"SelfSubjectRulesReview"}[plural]
        if isinstance(spec, bytes):
            body = (
                b"k8s\0"
                + field(1, field(1, b"authorization.k8s.io/v1") + field(2, kind))
                + field(2, field(2, spec))
            )
            return client.send("POST", f"{REVIEWS}/selfsubject{plural}reviews", body, PROTOBUF)
        return client.send("POST", f"{REVIEWS}/selfsubject{plural}reviews", {"spec": spec})

    def listed(client):
        status = ask(client, "rules", field(1, real.namespace.encode())).json()["status"]
        rules = status["resourceRules"] + status["nonResourceRules"]
        return {
            (verb, group, what, name)
            for rule in rules
            for verb in rule["verbs"]
            for group in rule.get("apiGroups", [None])
            for what in rule.get("resources") or rule["nonResourceURLs"]
            for name in rule.get("resourceNames") or [None]
        }

    itself, gated = install(("Role", "work", [*SERVES, allow("get", "example.com", "widgets/scale", "w")]))
    assert listed(gated) == listed(itself)
    for client in (itself, gated):
        for name, allowed in ((b"w", True), (b"x", False)):
            words = (real.namespace.encode(), b"get", b"example.com", b"v1", b"widgets", b"scale", name)
            asked = field(1, b"".join(field(number, word) for number, word in enumerate(words, 1)))
            assert ask(client, "access", asked).json()["status"]["allowed"] == allowed
        assert ask(client, "access", field(2, field(1, b"/apis") + field(2, b"get"))).json()["status"][
            "allowed"
        ]
        both = {"resourceAttributes": {}, "nonResourceAttributes": {}}
        broken = ({}, both, {"resourceAttributes": {"verb": 1}}, "words", b"\x0a\x7f")
        assert [ask(client, "access", each).status for each in broken] == [422, 422, 400, 400, 400]
        assert ask(client, "rules", {}).status == 400


def random_rules(dice, count, may_name=True):
    for _ in range(count):
        plural = dice.choice(list(KINDS))
        group, _, _, subresources = KINDS[plural]
        resources = [plural] * 4 + [f"{each}/{sub}" for sub in subresources for each in (plural, "*")]
        verbs = dice.sample(VERBS, dice.randint(1, 4)) if dice.random() < 0.9 else ["*"]
        resource = dice.choice(resources) if dice.random() < 0.95 else dice.choice(["*", f"{plural}/*"])
        names = [dice.choice(NAMES)] if may_name and dice.random() < 0.3 else []
        yield allow(" ".join(verbs), group if dice.random() < 0.85 else "*", resource, *names)


def random_question(dice):
    """A description, and a function of a client and the namespace in which to ask."""
    plural, name, verb = dice.choice(list(KINDS)), dice.choice(NAMES), dice.choice(VERBS)
    group, _, _, subresources = KINDS[plural]
    sub = dice.choice(["", "", *subresources])
    form = dice.choice(["request"] * 6 + ["review", "review", "url", "cluster-wide"])
    root = f"/apis/{group}/v1" if group else "/api/v1"
    selector = dice.choice(["", "metadata.name={}", "metadata.name=={}", "metadata.name!={}"]).format(name)
    selector += dice.choice(["", ",metadata.namespace!=x"]) * bool(selector)
    query = {"fieldSelector": selector, **({"watch": "true"} if verb == "watch" else {})}
    url, is_apply, is_review = dice.choice(URLS), dice.random() < 0.6, dice.random() < 0.5

    def ask(client, namespace):
        collection, body = f"{root}/namespaces/{namespace}/{plural}", manifest(plural, name)
        one = f"{collection}/{name}/{sub}".rstrip("/")
        if form == "url":
            return (
                review(client, "nonResourceAttributes", path=url, verb="get")
                if is_review
                else is_allowed(client, "GET", url)
            )
        if form == "cluster-wide":
            scoped = (f"/api/v1/namespaces/{namespace}", "/api/v1/nodes")
            return is_allowed(client, "GET", scoped[is_apply] if is_review else f"{root}/{plural}", **query)
        if form == "review":
            about = {"group": group, "resource": plural, "subresource": sub, "name": name * is_review}
            return review(client, verb=verb, namespace=namespace, **about)
        if sub in ("exec", "attach"):
            return is_allowed(client, "GET" if is_review else "POST", one)
        match verb:
            case "list" | "watch":
                return is_allowed(client, "GET", collection, **query)
            case "create":
                return is_allowed(client, "POST", collection, body)
            case "deletecollection":
                return is_allowed(client, "DELETE", collection, **query)
            case "patch" if is_apply:
                return is_allowed(client, "PATCH", one, body, APPLY, fieldManager="test")
        method = {"get": "GET", "update": "PUT", "patch": "PATCH", "delete": "DELETE"}[verb]
        return is_allowed(client, method, one, {"PUT": body, "PATCH": {}}.get(method))

    return (form, verb, plural, sub, name, selector, url, is_apply, is_review), ask


@pytest.mark.parametrize("seed", range(SEEDS))
def test_generated_roles_and_requests(install, real, seed):
    dice = random.Random(seed)
    urls = {
        "verbs": ["get"],
        "nonResourceURLs": dice.sample(["/livez/*", "/readyz/ping", "/log*", "/readyz/"], 2),
    }
    # What a Role of the controller's own namespace says of Leases and of named objects counts, by design.
    own = [
        each
        for each in random_rules(dice, 12, may_name=False)
        if each["apiGroups"] == [""] or each["resources"][0] in ("pods", "services", "configmaps")
    ]
    if seed % 2:
        grants = [
            ("ClusterRole", None, [*SERVES, urls, *random_rules(dice, 14)]),
            ("Role", "system", own + SERVES),
        ]
    else:
        grants = [
            ("Role", "work", [*SERVES, *random_rules(dice, 7)]),
            ("ClusterRole", "work", [urls, *random_rules(dice, 7)]),
            ("Role", "system", [each for each in own if each["apiGroups"] == [""]]),
        ]
    itself, gated = install(*grants)
    answers = []
    for _ in range(150):
        question, ask = random_question(dice)
        answers.append(ask(itself, real.namespace))
        assert ask(gated, real.namespace) == answers[-1], question
    assert set(answers) == {True, False}
