"""Keeps secrets and terminal codes out of what a report quotes."""

import re
from typing import Any, TypeVar

from ..kube.resources import Resource
from ..kube.transport import Obj
from ..kube.urls import BLANK
from .rig import Rig
from .secrecy import blank

T = TypeVar("T")

_LOG_LINES_SHOWN = 8
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def log_tail(rig: Rig) -> list[str]:
    lines = redact(rig, rig.controller.log()).splitlines()
    shown = map(without_terminal_codes, lines[-_LOG_LINES_SHOWN:])
    return [line if len(line) <= 300 else f"{line[:297]}..." for line in shown]


def without_terminal_codes(text: str) -> str:
    return _TERMINAL_CODES.sub("", text)


def redact_object(rig: Rig, resource: Resource, obj: Obj) -> Obj:
    """Redacts an object as `redact` does, and blanks every value of a Secret, however short."""
    keys = ("data", "stringData") if resource.kind == "Secret" else ()
    return redact(rig, obj | {key: dict.fromkeys(obj[key], BLANK) for key in keys if obj.get(key)})


def redact(rig: Rig, value: T) -> T:
    """Returns a copy of a JSON value with the controller's secrets blanked."""

    secrets = frozenset(rig.controller.secrets)

    def clean(item: Any) -> Any:
        if isinstance(item, dict):  # a plain word is a field's name, and any other key may be data
            return {key if key.isalpha() else clean(key): clean(each) for key, each in item.items()}
        if isinstance(item, list):
            return [clean(each) for each in item]
        return blank(item, secrets) if isinstance(item, str) else item

    cleaned: T = clean(value)
    return cleaned
