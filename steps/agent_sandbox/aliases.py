"""Retired phrases of agent-sandbox, each with the core form that it stands for."""

from collections.abc import Iterator, Mapping

from sandbox_conformance.apis.agent_sandbox import AGENT_SANDBOX, wire
from sandbox_conformance.apis.agent_sandbox.manifests import keyed, pairs
from sandbox_conformance.apis.roles import plural
from sandbox_conformance.apis.values import image, one_of, reading_row
from sandbox_conformance.errors import unknown
from sandbox_conformance.step_kit import Aliases, as_cell, key_of_map

aliases = Aliases("agent-sandbox")

_POD_KEYS = ("labels", "annotations", "env", "image", "service account token", "DNS policy")
_CLAIM_UID = {f'metadata.labels["{wire.CLAIM_LABEL}"]': "(same as metadata.uid of {0})"}


def _pod_fields(table: Mapping[str, str], *_: str) -> dict[str, str]:
    rows: dict[str, str] = {}
    for key, text in table.items():
        if key not in _POD_KEYS:
            raise ValueError(unknown("table key", key, _POD_KEYS))
        with reading_row(key, text):
            rows.update(_pod_rows(key, text))
    return rows


def _pod_rows(key: str, text: str) -> Iterator[tuple[str, str]]:
    if key == "env":
        for name, value in pairs(text).items():
            variable = f"spec.containers[0].env[name={name}]"
            yield (f"{variable}.value", as_cell(value)) if value else (variable, _unset(name, value))
    elif key == "image":
        yield "spec.containers[0].image", as_cell(image(text))
    elif key == "service account token":
        is_on = one_of("true", "false")(text) == "true"
        yield "spec.automountServiceAccountToken", "(not false)" if is_on else "false"
    elif key == "DNS policy":
        yield "spec.dnsPolicy", one_of("ClusterFirst", "ClusterFirstWithHostNet", "Default", "None")(text)
    else:
        for name, value in keyed(text).items():
            yield f"metadata.{key}{key_of_map(name)}", "(absent)" if value is None else as_cell(value)


def _unset(name: str, value: str | None) -> str:
    return "(absent)" if value is None else f"{{name: {name}, value: (absent)}}"


aliases.add("the pod of {object} has/have", "the pod of {0} has the fields", table=_pod_fields)
aliases.add("the pods of {object} has/have", "every pod of {0} has the fields", table=_pod_fields)
aliases.add("the pod of {claim} carries its UID", "the pod of {0} has the fields", _CLAIM_UID)
aliases.add(
    "the sandbox of {claim} carries its UID",
    "the sandbox of {0} has the fields",
    {
        "metadata.name": "(same as status.sandbox.name of {0})",
        **_CLAIM_UID,
        f'metadata.labels["{wire.POOL_LABEL}"]': "(absent)",
    },
)
aliases.add(
    "the Ready condition of {object} is of its latest generation",
    "{0} has the fields",
    {"status.conditions[type=Ready].observedGeneration": "(same as metadata.generation)"},
)

aliases.add("a pod named {string} belongs to someone else", "pod {0} belongs to someone else")
aliases.add("a pod named {string} belongs to nobody", "pod {0} is created", table=_pod_fields)
aliases.add("{sandbox} loses its owner", "{0} is changed", {"metadata.ownerReferences": "(absent)"})
aliases.add(
    "{sandbox} refers to its owner by the API version {word}",
    "{0} is changed",
    {"metadata.ownerReferences[controller=true].apiVersion": f"{wire.POOLS.group}/{{1}}"},
)
aliases.add(
    "{sandbox} is created with the pod labels of {sandbox}",
    "{0} is created",
    {"spec.podTemplate.metadata.labels": "(same as metadata.labels of the pod of {1})"},
)
aliases.add("the scheduler reports {pods} as {word}", "{0} is refused a node as {1}")

for noun in AGENT_SANDBOX.kinds:
    retired = f"the controller no longer tries to create {plural(noun)}"
    aliases.add(retired, f"the controller sends no write to create a {noun}")
