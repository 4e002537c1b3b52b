"""The objects that a scenario created and changed, as YAML for someone who repeats it with kubectl."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import orjson
import yaml

from ..cluster import SCHEDULER_NAME
from ..history import Key
from ..kube.resources import Resource
from ..kube.transport import Obj
from .redaction import redact_object
from .rig import Rig

_LONGEST = 16_000


@dataclass(frozen=True)
class _Write:
    step: int
    verb: str
    resource: Resource
    keys: Sequence[Key]
    """Several, where one step created many objects alike."""
    body: bytes
    """The object, the merge patch, or the options of a deletion."""
    subresource: str


class Transcript:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._writes: list[_Write] = []
        self.step = 0
        """The index of the step that is being played."""

    def note(self, verb: str, kind: Resource, keys: Sequence[Key], body: Obj, subresource: str = "") -> None:
        self._writes.append(_Write(self.step, verb, kind, keys, orjson.dumps(body), subresource))

    def as_yaml(self) -> str:
        """A document for each creation, and a comment with the command for each other write."""
        text, step = "", None
        for write in self._writes:
            heading = f"# Step {write.step + 1}\n" if write.step != step else ""
            block = "---\n" * (write.verb == "create") + heading + self._text(write)
            if len(text) + len(block) > _LONGEST:
                return text + "# The rest is in history.jsonl, among the evidence.\n"
            text, step = text + block, write.step
        return text

    def _text(self, write: _Write) -> str:
        body = _for_any_cluster(redact_object(self._rig, write.resource, orjson.loads(write.body)))
        resource, ((namespace, name), *others) = write.resource, write.keys
        is_elsewhere = namespace in self._rig.site.namespaces[1:]
        if write.verb == "create":
            own = {
                key: each
                for key, each in body.get("metadata", {}).items()
                if key not in ("name", "namespace")
            }
            metadata = {"name": name, **({"namespace": "other"} if is_elsewhere else {}), **own}
            head = {"apiVersion": resource.api_version, "kind": resource.kind, "metadata": metadata}
            more = f"# And {len(others)} more like it, up to {others[-1][1]}\n" if others else ""
            return more + yaml.safe_dump(head | body | head, sort_keys=False, allow_unicode=True, width=200)
        words = ["kubectl", write.verb, resource.plural, name, *["-n other"] * is_elsewhere]
        words += [f"--subresource={write.subresource}"] * bool(write.subresource)
        if write.verb == "patch":
            words.append("--type=merge -p '" + json.dumps(body).replace("'", "\\u0027") + "'")
        else:
            words += [f"--cascade={body['propagationPolicy'].lower()}"] if "propagationPolicy" in body else []
            words += ["--grace-period=0 --force"] * (body.get("gracePeriodSeconds") == 0)
        return f"# {' '.join(words)}\n"


def _for_any_cluster(value: Any) -> Any:
    """Without the suite's scheduler, for which a pod would wait for ever, and without this cluster's UIDs."""
    if isinstance(value, list):
        return list(map(_for_any_cluster, value))
    if not isinstance(value, dict):
        return value
    if {"kind", "name", "uid"} <= value.keys():
        return value | {"uid": f"UID OF {value['kind']} {value['name']}"}
    pairs = (pair for pair in value.items() if pair != ("schedulerName", SCHEDULER_NAME))
    return {key: _for_any_cluster(each) for key, each in pairs}
