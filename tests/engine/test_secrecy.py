"""The rule of docs/secrets.md."""

import base64
import json
import shlex
from urllib.parse import quote, quote_plus

import pytest

from sandbox_conformance.engine.secrecy import blank, blank_command, public_arguments, secrets_of
from sandbox_conformance.gateway import Call
from sandbox_conformance.kube.remote import Server
from sandbox_conformance.kube.transport import Request

AWKWARD = "zq9\"x\\y'<é>/ &zq8"


@pytest.mark.parametrize(
    "command",
    [
        "ctl --token=zq9x",
        "ctl --token zq9x",
        "ctl -registryPassword zq9x",
        "ctl --api-key='zq9 \"x'",
        "ctl --token=zq'9'x",
        "env GITHUB_TOKEN=zq9x ctl",
        "sh -c 'ctl --client-secret \"zq9 x\" --verbose'",
        "ctl --set=auth.token=zq9x,replicas=2",
        "ctl --header 'Authorization: Bearer zq9x'",
        'ctl --options \'{"password": "zq9\\"x"}\'',
        "ctl --db=postgres://app:zq9@db/x",
        "ctl --db=redis://:a/b@zq9@db:6379",
        "ctl --repo=https://zq9zq9zq9zq9zq9zq9@example.com/x",
        "ctl --hook=https://example.com/x?access_token=zq9x&page=2",
    ],
)
def test_a_command_is_shown_without_its_secret(command):
    shown = blank_command(command, {})
    assert "zq" not in shown
    assert "[redacted]" in shown
    assert "ctl" in shown


@pytest.mark.parametrize(
    "command",
    [
        "ctl   --kubeconfig={kubeconfig} --token-file=/run/token --auth-mode=strict --keyspace=users",
        "ctl --enable-auth --leader-elect=false --use-token=true --label-key=pool --lock-key={namespace}",
        "ctl --image=oci://example.com:5000/ctl@sha256:abcd --repo=ssh://git@example.com/x",
        "ctl --server=https://auth.example.com:8443",
    ],
)
def test_a_command_without_a_secret_is_shown_as_typed(command):
    assert blank_command(command, {"MODE": "pool"}) == command


@pytest.mark.parametrize(
    "value",
    [
        "true",
        "False",
        "pool",
        "debug",
        "sandboxes",
        "opensandbox",
        "8080",
        "30s",
        "10:30",
        "{namespace}",
        "/",
    ],
)
def test_an_ordinary_value_is_no_secret(value, tmp_path):
    assert secrets_of([], {"SETTING": value, "PATH": f"/nowhere:{tmp_path}"}) == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("X", "hunter2"),
        ("X", "opensesame"),
        ("X", "ab-c{namespace}"),
        ("dbPass", "tiger"),
        ("PIN_KEY", "1234"),
    ],
)
def test_any_other_value_is_one(name, value):
    assert secrets_of([], {name: value}) == [value]


@pytest.mark.parametrize(
    "escape",
    [
        str,
        repr,
        json.dumps,
        quote,
        quote_plus,
        shlex.quote,
        pytest.param(lambda text: json.dumps(json.dumps({"a": text})), id="json-in-json"),
        pytest.param(lambda text: repr(json.dumps(text, ensure_ascii=False)), id="json-in-python"),
        pytest.param(lambda _: r"zq9\"x\\y'\u003cé\u003e/ \u0026zq8", id="go"),
    ],
)
def test_an_escaped_secret_is_blanked(escape):
    assert "zq" not in blank(f"it is {escape(AWKWARD)}.", [AWKWARD])


@pytest.mark.parametrize("before", ["", "a", "ab"])
def test_so_is_one_in_base64(before):
    encoded = base64.b64encode(f"{before}opensesame-opensesame!".encode()).decode()
    assert len(blank(encoded, ["opensesame-opensesame"]).replace("[redacted]", "")) <= 8


def test_so_are_the_parts_of_a_value():
    env = {"A": "first-line\nsecond-line\n", "B": "host=db password=tiger", "C": "amqp://me:li%40on@mq"}
    shown = blank("> first-line\n> second-line\ntiger li@on", secrets_of([], env))
    assert shown == "> [redacted]\n> [redacted]\n[redacted] [redacted]"


@pytest.mark.parametrize("padding", [285, 985])
def test_so_is_what_a_cut_leaves_of_one(padding):
    call = Call.begin(0, "create", None, Request("POST", "/", body=b"-" * padding + b"opensesame" * 3))
    assert "opense" not in blank(f"{call} {call.body}", ["opensesame" * 3])


def test_a_clusters_address_is_shown_without_its_password():
    assert str(Server("https://me:tiger@127.0.0.1:1")) == "https://me:[redacted]@127.0.0.1:1"


@pytest.mark.parametrize("placeholder", ["{kubeconfig}", "{namespace}", "{replica}"])
def test_a_placeholder_alone_is_no_secret(placeholder):
    assert secrets_of([], {"POD_NAME": placeholder}) == []


def test_a_report_gives_the_flags_and_only_their_plain_values():
    words = "--extensions --grace=20s --kubeconfig={kubeconfig} --token=abcd -p sesame --id=A1-B2 /my/file"
    shown = "--extensions --grace=20s --kubeconfig={kubeconfig} --token=[redacted] -p ... --id=... ..."
    assert public_arguments(words.split(), {}) == shown
