"""The objects that a scenario created and changed, as YAML for someone who repeats it with kubectl."""

import itertools
import json
from collections.abc import Sequence
from dataclasses import dataclass

import yaml

from ..kube.resources import Resource
from ..kube.transport import Obj
from .redaction import redact_object
from .results import StepResult
from .rig import Rig

_LONGEST = 16_000


@dataclass(frozen=True)
class Action:
    """One write of the suite. `body` is the object, the merge patch, or the options of a deletion."""

    at: float
    verb: str
    resource: Resource
    names: Sequence[str]
    """Several, where one step created many objects alike."""
    body: Obj
    subresource: str = ""
    is_elsewhere: bool = False
    """It is in the scenario's second namespace."""


def as_yaml(rig: Rig, actions: Sequence[Action], steps: Sequence[StepResult]) -> str:
    """A document for each creation, and a comment with the command for each other write."""

    def step_of(action: Action) -> int:
        return sum("at" in step and step["at"] <= round(action.at - rig.began, 3) for step in steps)

    blocks: list[str] = []
    size = 0
    for number, own in itertools.groupby(actions, step_of):
        for index, action in enumerate(own):
            text = _text(action, redact_object(rig, action.resource, action.body))
            if (size := size + len(text)) > _LONGEST:
                return "".join([*blocks, "# The rest is in history.jsonl, among the evidence.\n"])
            blocks += ["---\n" * (action.verb == "create"), f"# Step {number}\n" * (index == 0), text]
    return "".join(blocks)


def _text(action: Action, body: Obj) -> str:
    resource, (name, *others) = action.resource, action.names
    if action.verb == "create":
        place = {"name": name, **({"namespace": "other"} if action.is_elsewhere else {})}
        metadata = {key: value for key, value in body.get("metadata", {}).items() if key != "namespace"}
        head = {
            "apiVersion": resource.api_version,
            "kind": resource.kind,
            "metadata": place | metadata | place,
        }
        more = f"# And {len(others)} more like it, up to {others[-1]}\n" if others else ""
        return more + yaml.safe_dump(head | body | head, sort_keys=False, allow_unicode=True, width=200)
    words = ["kubectl", action.verb, resource.plural, name, *["-n other"] * action.is_elsewhere]
    words += [f"--subresource={action.subresource}"] * bool(action.subresource)
    if action.verb == "patch":
        words.append("--type=merge -p '" + json.dumps(body).replace("'", "\\u0027") + "'")
    else:
        words += [f"--cascade={body['propagationPolicy'].lower()}"] if "propagationPolicy" in body else []
        words += ["--grace-period=0 --force"] * (body.get("gracePeriodSeconds") == 0)
    return f"# {' '.join(words)}\n"
