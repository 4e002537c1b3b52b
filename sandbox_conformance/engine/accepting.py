"""Refuses, when a file is read, the values of a bundled step that can never occur."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from ..apiserver.names import dns_subdomain
from .parameters import PodsRef, Ref
from .scenario import OTHER_NAMESPACE

Function = TypeVar("Function", bound=Callable[..., object])

Rule = Callable[..., object]
"""It takes some of a step's arguments, by their names, and raises ValueError."""

_RULES: dict[object, Sequence[Rule]] = {}
_SIGNED: set[object] = set()
_NAME_GIVERS: set[object] = set()


def accepts(*rules: Rule, signed: bool = False) -> Callable[[Function], Function]:
    """Numbers are counts, unless they are `signed`."""

    def note(function: Function) -> Function:
        _RULES[function] = rules
        if signed:
            _SIGNED.add(function)
        return function

    return note


def gives_a_name(function: Function) -> Function:
    """For a step that makes a name in its text stand for another."""
    _NAME_GIVERS.add(function)
    return function


def check_values(function: Callable[..., object], values: Sequence[Any], table: dict[str, Any]) -> None:
    """Raises ValueError."""
    for value in values:
        if isinstance(value, int) and value < 0 and function not in _SIGNED:
            raise ValueError(f"{value} cannot occur here: write a number from 0")
    if rules := _RULES.get(function):
        arguments = dict(zip(list(inspect.signature(function).parameters)[1:], values, strict=False)) | table
        for rule in rules:
            rule(
                **{name: arguments[name] for name in inspect.signature(rule).parameters if name in arguments}
            )


def given_names(function: Callable[..., object], values: Sequence[Any]) -> list[str]:
    names = (value.alias if isinstance(value, Ref) else value for value in values)
    return [name for name in names if isinstance(name, str)] if function in _NAME_GIVERS else []


def refs(values: Sequence[Any]) -> Iterator[Ref]:
    for value in values:
        if isinstance(ref := value.owner if isinstance(value, PodsRef) else value, Ref):
            yield ref


def check_name(name: str) -> None:
    if problems := dns_subdomain(name.removeprefix(OTHER_NAMESPACE)):
        raise ValueError(f"no object can have the name {name!r}: {problems[0]}")
