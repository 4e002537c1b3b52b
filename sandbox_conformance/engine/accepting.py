"""Decorators for bundled steps, chiefly to refuse impossible values when a feature file is read."""

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from ..apiserver.names import dns_subdomain
from .choices import Chosen
from .parameters import WritesRef
from .references import Group, PodsRef, Ref
from .scenario import OTHER_NAMESPACE

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., object])

Rule = Callable[..., object]
"""A check that raises ValueError. It takes, by name, any of a step's arguments and `adapter`."""

_RULES: dict[object, Sequence[Rule]] = {}
_SIGNED: set[object] = set()
_NAME_GIVERS: set[object] = set()
_MANIFEST_TAKERS: set[object] = set()
_VARIANTS: dict[object, Rule] = {}


def accepts(*rules: Rule, signed: bool = False) -> Callable[[Function], Function]:
    """Attaches rules that check a step's arguments. Negative numbers are refused too, unless `signed`."""

    def note(function: Function) -> Function:
        _RULES[function] = rules
        if signed:
            _SIGNED.add(function)
        return function

    return note


def gives_a_name(function: Function) -> Function:
    """Marks a step that makes a name in its text stand for another object's name."""
    _NAME_GIVERS.add(function)
    return function


def takes_a_manifest(function: Function) -> Function:
    """Marks a step that gets the argument `manifest`: the file that its text names, or its doc string."""
    _MANIFEST_TAKERS.add(function)
    return function


def wants_manifest(function: Callable[..., object]) -> bool:
    return function in _MANIFEST_TAKERS


def varies(rule: Callable[..., str]) -> Callable[[Function], Function]:
    """Marks a Then whose words choose among several checks, each of which needs its own proof by a mutant.

    `rule` returns the name of the chosen check.
    """

    def note(function: Function) -> Function:
        _VARIANTS[function] = rule
        return function

    return note


def variant(function: Callable[..., object], arguments: Mapping[str, Any]) -> str:
    chosen = (value.wording.phrase for value in arguments.values() if isinstance(value, Chosen))
    return str(apply_rule(_VARIANTS[function], arguments)) if function in _VARIANTS else next(chosen, "")


def arguments_of(function: Callable[..., object], values: Sequence[Any], **others: Any) -> dict[str, Any]:
    return dict(zip(_parameters(function)[1:], values, strict=False)) | others


def apply_rule(rule: Callable[..., T], arguments: Mapping[str, Any]) -> T:
    return rule(**{name: arguments[name] for name in _parameters(rule) if name in arguments})


@functools.cache
def _parameters(function: Callable[..., object]) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


def check_values(function: Callable[..., object], arguments: Mapping[str, Any]) -> None:
    """Raises ValueError if a step's arguments break its `accepts` rules, or hold a negative count."""
    for value in arguments.values():
        if isinstance(value, int) and value < 0 and function not in _SIGNED:
            raise ValueError(f"{value} cannot occur here: write a number from 0")
        if isinstance(value, Chosen):
            check_values(value.wording.function, arguments_of(value.wording.function, value.values))
    for rule in _RULES.get(function, ()):
        apply_rule(rule, arguments)


def given_names(function: Callable[..., object], values: Sequence[Any]) -> list[str]:
    names = (value.alias if isinstance(value, Ref) else value for value in values)
    return [name for name in names if isinstance(name, str)] if function in _NAME_GIVERS else []


def refs(values: Iterable[Any]) -> Iterator[Ref]:
    for value in values:
        if isinstance(value, Ref):
            yield value
        elif isinstance(value, PodsRef | Group):
            yield from refs([value.owner])
        elif isinstance(value, WritesRef):
            yield from refs([value.target])
        elif isinstance(value, Chosen):
            yield from refs(value.values)


def check_name(name: str) -> None:
    if problems := dns_subdomain(name.removeprefix(OTHER_NAMESPACE)):
        raise ValueError(f"no object can have the name {name!r}: {problems[0]}")
