"""The parameter types of step phrases."""

import functools
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cucumber_expressions.expression import CucumberExpression
from cucumber_expressions.parameter_type import ParameterType
from cucumber_expressions.parameter_type_registry import ParameterTypeRegistry

from ..apis import ADAPTERS, Adapter
from ..apis.roles import plural
from ..errors import unknown
from ..gateway import Writes
from ..gateway.faults import REFUSALS
from ..kube.resources import Resource
from .choices import CHOICES, Choice, Chosen
from .references import Grammar, PodsRef, Ref

Types = dict[str, tuple[str, Callable[[str], object]]]

_CLUSTER = "the cluster"
_AMOUNT = r"no|any|-?\d+ to -?\d+|(?:at most |at least |more than |fewer than )?-?\d+"


@dataclass(frozen=True)
class WritesRef:
    """The writes that a step names: `every write to create a pod`, `the next 3 writes to ...`, `write 2`."""

    make: Callable[[], Writes]
    skip: int = 0
    times: int | None = None
    target: Ref | PodsRef | None = None
    """If set, only writes to this object or these pods count."""


def kinds_of(adapter: Adapter) -> dict[str, Resource]:
    """The API's kinds, by the plural nouns that {kind} takes."""
    return {plural(noun): resource for noun, resource in adapter.kinds.items()}


@functools.cache
def parameter_types(api: str) -> Any:
    """The registry of an API's parameter types. Import the API's steps first: they define the choices."""
    types = _plain_types(ADAPTERS[api])
    plain = _registry(types)
    return _registry(
        types | {each.name: _choice_type(each, api, plain) for each in CHOICES if each.wordings(api)}
    )


def _registry(types: Types) -> Any:
    registry = ParameterTypeRegistry()
    for name, (pattern, transform) in types.items():
        registry.define_parameter_type(
            ParameterType(name, pattern, object, transform, use_for_snippets=False)
        )
    return registry


def _plain_types(adapter: Adapter) -> Types:
    grammar, kinds = Grammar(adapter), kinds_of(adapter)
    things = {word for each in adapter.measures() for word in (each.thing, each.things)}
    types: Types = {
        "object": (grammar.object, grammar.read_object),
        "pods": (grammar.pods, grammar.read_pods),
        "subject": (grammar.subject, grammar.read_objects),
        "objects": (grammar.objects, grammar.read_objects),
        "many": (grammar.many, grammar.read_many),
        "owner": (
            f"{_CLUSTER}|{grammar.object}",
            lambda text: None if text == _CLUSTER else grammar.read_object(text),
        ),
        "has": ("has|holds|owns", str),
        "amount": (_AMOUNT, _amount),
        "things": ("|".join(sorted(things)), str),
        "kind": ("|".join(kinds), kinds.__getitem__),
        "refusal": ("|".join(map(str, REFUSALS)), int),
        "target": (".+?", functools.partial(_target, adapter)),
        "writes": (
            r"(?:every write|the next (?:\d+ )?writes?|write \d+)(?: to .+?)?",
            functools.partial(_writes, adapter),
        ),
    }
    # It lets a step that all APIs share read in the noun of each.
    roles = adapter.roles
    types["holder noun"] = (roles.holder, lambda _: adapter.kinds[roles.holder])
    if adapter.adjectives:
        types["adjective"] = ("|".join(adapter.adjectives), str)
    return types | {noun: (grammar.of_noun(noun), grammar.read_object) for noun in adapter.nouns}


def _choice_type(choice: Choice, api: str, registry: Any) -> tuple[str, Callable[[str], Chosen]]:
    expressions = {each: CucumberExpression(each.phrase, registry) for each in choice.wordings(api)}

    def choose(text: str) -> Chosen:
        matches = ((each, expression.match(text)) for each, expression in expressions.items())
        wording, arguments = next(match for match in matches if match[1] is not None)
        return Chosen(wording, [each.value for each in arguments])

    # A group that captures would become an argument of its own.
    patterns = (re.sub(r"(?<!\\)\((?!\?)", "(?:", each.regexp[1:-1]) for each in expressions.values())
    return "|".join(patterns), choose


def _amount(text: str) -> range:
    numbers = [int(each) for each in re.findall(r"-?\d+", text)] or [0]
    if min(numbers) < 0:
        raise ValueError(f"{min(numbers)} cannot occur here: write a number from 0")
    least, most = numbers[0], numbers[-1]
    if least > most:
        raise ValueError(f"no number is from {least} to {most}")
    bounded = {
        "any": range(1, sys.maxsize),
        "at most": range(most + 1),
        "fewer than": range(most),
        "at least": range(least, sys.maxsize),
        "more than": range(least + 1, sys.maxsize),
    }
    return bounded.get(text.rstrip(" 0123456789"), range(least, most + 1))


def _target(adapter: Adapter, text: str) -> WritesRef:
    if text in adapter.writes:
        return WritesRef(adapter.writes[text])
    grammar, subject = Grammar(adapter), text.removeprefix("delete ")
    if not re.fullmatch(grammar.subject, subject):
        raise ValueError(unknown("kind of write", text, adapter.writes))
    target = grammar.read_objects(subject)
    assert isinstance(target, Ref | PodsRef)
    return WritesRef(lambda: Writes(does=None if subject == text else "delete"), target=target)


def _writes(adapter: Adapter, text: str) -> WritesRef:
    head, _, effect = text.partition(" to ")
    aim = _target(adapter, effect) if effect else WritesRef(Writes)
    number = int(found[0]) if (found := re.search(r"\d+", head)) else 1
    if number < 1:
        raise ValueError("writes are counted from 1")
    if head.startswith("write"):
        return WritesRef(aim.make, number - 1, 1, aim.target)
    return WritesRef(aim.make, 0, None if head.startswith("every") else number, aim.target)
