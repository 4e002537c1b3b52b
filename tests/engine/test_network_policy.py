import pytest

from sandbox_conformance.apis.agent_sandbox.readers import policy_difference

PRIVATE = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16"]
HAS_A_NAME = {"key": "kubernetes.io/metadata.name", "operator": "Exists"}
ROUTER = {"podSelector": {"matchLabels": {"app": "sandbox-router"}}}
DEFAULT_ROWS = {
    "ingress from": "app=sandbox-router",
    "egress to": "203.0.113.0/24",
    "no egress to": ", ".join(PRIVATE),
}


def block(cidr, *holes):
    return {"ipBlock": {"cidr": cidr, "except": list(holes)}}


def app(operator, *values):
    return {"podSelector": {"matchExpressions": [{"key": "app", "operator": operator, "values": values}]}}


PUBLIC = block("0.0.0.0/0", *PRIVATE)


def differences(rows=DEFAULT_ROWS, **changes):
    spec = {
        "policyTypes": ["Ingress", "Egress"],
        "ingress": [{"from": [ROUTER]}],
        "egress": [{"to": [PUBLIC]}],
        **changes,
    }
    return list(filter(None, (policy_difference({"spec": spec}, *row) for row in rows.items())))


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"policyTypes": []},
        {"ingress": [{"from": [app("In", "sandbox-router")]}]},
        {"ingress": [{"from": [ROUTER], "ports": [{"port": port}]} for port in (80, 443)]},
        {
            "ingress": [
                {"from": [ROUTER, {"podSelector": {"matchLabels": {"app": "sandbox-router", "v": "2"}}}]}
            ]
        },
        {"egress": [{"to": [block("0.0.0.0/0", "10.0.0.0/9", "10.128.0.0/9", *PRIVATE[1:])]}]},
        {"egress": [{"to": [block("0.0.0.0/1", PRIVATE[0])]}, {"to": [block("128.0.0.0/1", *PRIVATE[1:])]}]},
        {"egress": [{"to": [block("203.0.113.0/25"), block("203.0.113.128/25")]}]},
        {"egress": [{"to": [block("0.0.0.0/0", *PRIVATE, "100.64.0.0/10"), block("::/0", "fc00::/7")]}]},
        {"egress": [{"to": [PUBLIC], "ports": [{"protocol": "TCP"}, {"protocol": "UDP"}]}]},
        {"egress": [{"to": [PUBLIC]}, {"to": [{"namespaceSelector": {}}], "ports": [{"port": 53}]}]},
    ],
)
def test_the_default_may_be_written_in_other_ways(changes):
    assert differences(**changes) == []


@pytest.mark.parametrize(
    ("changes", "observed"),
    [
        ({"ingress": []}, "no ingress from app=sandbox-router"),
        ({"ingress": [{}]}, "ingress from anywhere"),
        ({"policyTypes": ["Egress"]}, "ingress from anywhere"),
        (
            {"ingress": [{"from": [ROUTER, {"namespaceSelector": {}}]}]},
            "ingress from every pod of a namespace",
        ),
        ({"ingress": [{"from": [ROUTER, block("10.0.0.0/8")]}]}, "ingress from 10.0.0.0/8"),
        ({"ingress": [{"from": [app("In", "sandbox-router", "x")]}]}, "ingress from app In sandbox-router x"),
        ({"ingress": [{"from": [app("Exists")]}]}, "ingress from app Exists"),
        (
            {
                "ingress": [
                    {"from": [{"podSelector": ROUTER["podSelector"] | app("DoesNotExist")["podSelector"]}]}
                ]
            },
            "no ingress from app=sandbox-router",
        ),
        ({"egress": []}, "no full egress to 203.0.113.0/24"),
        ({"egress": [{"to": [block("203.0.113.7/32")]}]}, "no full egress to 203.0.113.0/24"),
        ({"egress": [{"to": [PUBLIC], "ports": [{"port": 53}]}]}, "no full egress to 203.0.113.0/24"),
        ({"egress": [{"to": [block("0.0.0.0/0", "10.0.0.0/9", *PRIVATE[1:])]}]}, "egress to 10.0.0.0/8"),
        ({"egress": [{"to": [PUBLIC, block("192.168.1.1/32")]}]}, "egress to 192.168.0.0/16"),
        (
            {"egress": [{"to": [PUBLIC, {"namespaceSelector": {}}]}]},
            "egress to 10.0.0.0/8, egress to 172.16.0.0/12, egress to 192.168.0.0/16",
        ),
    ],
)
def test_a_policy_that_lets_other_traffic_through_differs(changes, observed):
    assert differences(**changes) == [observed]


@pytest.mark.parametrize(
    ("ports", "observed"),
    [
        ([{"port": 8080}, {"port": 8080, "endPort": 8080, "protocol": "TCP"}], []),
        ([{"port": 8080, "endPort": 8090}, {"port": 8091}], ["ingress ports 8080-8091"]),
        ([{"port": 8080, "protocol": "UDP"}], ["ingress ports 8080/UDP"]),
        ([{"port": 8080}, {"port": "http"}], ["ingress ports 8080, http"]),
        ([], ["ingress ports any"]),
    ],
)
def test_ports_are_compared_as_sets(ports, observed):
    assert differences({"ingress ports": "8080"}, ingress=[{"ports": ports}]) == observed


@pytest.mark.parametrize(
    ("peers", "scope"),
    [
        ([ROUTER], "own"),
        ([], "any"),
        ([ROUTER | {"namespaceSelector": {}}], "any"),
        ([{"namespaceSelector": app("NotIn", "tenant")["podSelector"]}], "any"),
        ([ROUTER, {"namespaceSelector": app("Exists")["podSelector"]}], "named, own"),
        ([{"namespaceSelector": {"matchExpressions": [HAS_A_NAME]}}], "any"),
        ([ROUTER, ROUTER | {"namespaceSelector": {"matchLabels": {"role": "system"}}}], "named, own"),
        ([PUBLIC], "none"),
    ],
)
def test_the_namespaces_from_which_pods_get_in(peers, scope):
    ingress = [{"from": peers}]
    assert differences({"ingress namespaces": scope}, ingress=ingress) == []
    assert differences({"ingress namespaces": "named"}, ingress=ingress) == [f"ingress namespaces {scope}"]


def test_anywhere_and_none():
    assert differences({"ingress from": "anywhere"}, ingress=[{"from": [ROUTER]}, {}]) == []
    assert differences({"ingress from": "anywhere"}) == ["no ingress from anywhere"]
    assert differences({"ingress from": "none", "ingress ports": "none"}, ingress=[]) == []
