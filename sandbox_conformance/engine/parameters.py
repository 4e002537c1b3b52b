"""The parameter types of step phrases: how a scenario names objects, pods and writes."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cucumber_expressions.parameter_type import ParameterType
from cucumber_expressions.parameter_type_registry import ParameterTypeRegistry

from ..apis import ADAPTERS, Adapter
from ..apis.roles import plural
from ..errors import unknown
from ..gateway import Writes
from ..gateway.faults import REFUSALS
from ..kube.resources import Resource
from .scenario import OTHER_NAMESPACE

ORDINALS = {"first": 0, "second": 1, "third": 2, "last": -1}


@dataclass(frozen=True)
class Ref:
    """`sandbox "a"`; or `the pool`, which is short for `pool "pool"`."""

    noun: str
    resource: Resource
    alias: str
    adjective: str = ""

    def __str__(self) -> str:
        return f"the {self.noun}" if self.alias == self.noun else f'{self.noun} "{self.alias}"'


@dataclass(frozen=True)
class PodsRef:
    """`the pod of sandbox "a"`, `every idle pod`, `that pod`, and so on."""

    which: str
    """the, every, any, an, an ordinal, that or affected."""
    idle: bool = False
    owner: Ref | None = None


@dataclass(frozen=True)
class WritesRef:
    """`every write to create a pod`, `the next 3 writes to ...`, `write 2 to ...`."""

    make: Callable[[], Writes]
    skip: int
    times: int | None


def kinds_of(adapter: Adapter) -> dict[str, Resource]:
    """By the words that {kind} takes."""
    return {plural(noun): resource for noun, resource in adapter.kinds.items()}


@functools.cache
def parameter_types(api: str) -> Any:
    adapter = ADAPTERS[api]
    kinds = kinds_of(adapter)
    any_object = _object_pattern(adapter, "|".join(adapter.nouns))
    pods = (
        r"that pod|those pods|the affected pod|"
        rf"(?:the|every|any|an|the (?:{'|'.join(ORDINALS)})) "
        rf"(?:idle pod(?: of (?:{any_object}))?|pod of (?:{any_object}))"
    )
    types: dict[str, tuple[str, Callable[[str], object]]] = {
        "object": (any_object, functools.partial(_object, adapter)),
        "pods": (pods, functools.partial(_pods, adapter)),
        "kind": ("|".join(kinds), kinds.__getitem__),
        "refusal": ("|".join(map(str, REFUSALS)), int),
        "writes": (
            r"(?:every write|the next (?:\d+ )?writes?|write \d+)(?: to .+?)?",
            functools.partial(_writes, adapter),
        ),
    }
    types |= _role_types(adapter)
    if adapter.adjectives:
        types["adjective"] = ("|".join(adapter.adjectives), str)
    for noun in adapter.nouns:
        types[noun] = (_object_pattern(adapter, noun), functools.partial(_object, adapter))
    registry = ParameterTypeRegistry()
    for name, (pattern, transform) in types.items():
        registry.define_parameter_type(
            ParameterType(name, pattern, object, transform, use_for_snippets=False)
        )
    return registry


def _role_types(adapter: Adapter) -> dict[str, tuple[str, Callable[[str], object]]]:
    """These let a step that all APIs share read in the nouns of each."""
    roles = adapter.roles
    askers = roles.askers
    many = {plural(each): _object(adapter, f'{each} "each"') for each in askers}
    return {
        "asker": (rf'(?:{"|".join(askers)}) "[^"]+"', functools.partial(_object, adapter)),
        "askers": ("|".join(many), many.__getitem__),
        "holder noun": (roles.holder, lambda _: adapter.kinds[roles.holder]),
        "spare noun": (f"{plural(roles.spare)}|{roles.spare}", lambda _: adapter.kinds[roles.spare]),
    }


def parameter_help(api: str) -> dict[str, str]:
    adapter = ADAPTERS[api]
    noun, roles = next(iter(adapter.nouns)), adapter.roles
    askers = roles.askers
    adjectives = (
        f"; {' or '.join(adapter.adjectives)} may stand before the noun" if adapter.adjectives else ""
    )
    return {
        "object": f'NOUN "name", or "the NOUN", where NOUN is {", ".join(adapter.nouns)}{adjectives}. '
        f"A name that begins with {OTHER_NAMESPACE} lives in a second namespace. "
        f"{{{noun}}} and so on take one noun.",
        "pods": f'the pod of {noun} "a", every pod of ..., the first, second, third or last pod '
        "of ..., an idle pod, "
        "any pod of ... or any idle pod (the first living one, or none if there is none), "
        "every idle pod, that pod, those pods (the last named), the affected pod (the one that a fault hit)",
        "asker": " or ".join(f'{each} "name"' for each in askers),
        "askers": " or ".join(map(plural, askers)),
        "holder noun": roles.holder,
        "spare noun": f"{roles.spare} or {plural(roles.spare)}",
        "refusal": ", ".join(map(str, REFUSALS)),
        "kind": ", ".join(kinds_of(adapter)),
        "writes": '"every write", "the next write", "the next 3 writes" or "write 2", alone or with one of: '
        + "".join(f"to {effect}; " for effect in adapter.own_writes)
        + "to create, change or delete a NOUN; to update NOUN status. Here pod is a NOUN too.",
    }


def _object_pattern(adapter: Adapter, nouns: str) -> str:
    adjective = f"(?:(?:{'|'.join(adapter.adjectives)}) )?" if adapter.adjectives else ""
    return rf'{adjective}(?:{nouns}) "[^"]+"|(?:a|the) (?:{nouns})'


def _object(adapter: Adapter, text: str) -> Ref:
    words, _, alias = text.removesuffix('"').partition(' "')
    noun = max((noun for noun in adapter.nouns if words.endswith(noun)), key=len)
    adjective = words.removesuffix(noun).strip() if alias else ""
    return Ref(noun, adapter.nouns[noun], alias or noun, adjective)


def _pods(adapter: Adapter, text: str) -> PodsRef:
    head, _, owner = text.partition(" of ")
    words = head.split()
    which = words[1] if words[1] in (*ORDINALS, "affected") else words[0].replace("those", "that")
    return PodsRef(which, "idle" in words, _object(adapter, owner) if owner else None)


def _writes(adapter: Adapter, text: str) -> WritesRef:
    head, _, effect = text.partition(" to ")
    if effect and effect not in adapter.writes:
        raise ValueError(unknown("kind of write", effect, adapter.writes))
    make = adapter.writes[effect] if effect else Writes
    number = int(found[0]) if (found := re.search(r"\d+", head)) else 1
    if number < 1:
        raise ValueError("writes are counted from 1")
    if head.startswith("write"):
        return WritesRef(make, skip=number - 1, times=1)
    return WritesRef(make, skip=0, times=None if head.startswith("every") else number)
