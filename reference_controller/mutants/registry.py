"""Declares mutants, and finds them in one package for each API."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ..runtime.parts import Part


@dataclass(frozen=True)
class Mutant:
    name: str
    api: str
    bug: str
    caught_by: tuple[str, ...]
    parts: tuple[type, ...]


_DECLARED = "__mutant__"


def mutant(name: str, *, caught_by: Sequence[str], also: Sequence[type] = ()) -> Callable[[Part], Part]:
    """Declares a subclass of a controller part as a mutant. Its docstring states the bug in one sentence.

    `also` names further replacements, for a bug that a second safeguard would otherwise hide.
    """

    def declare(part: Part) -> Part:
        setattr(part, _DECLARED, (name, tuple(caught_by), (part, *also)))
        return part

    return declare


def find_mutants(apis: Iterable[str]) -> list[Mutant]:
    return [each for api in apis for each in _mutants_of(api)]


def _mutants_of(api: str) -> list[Mutant]:
    package = importlib.import_module(f".{api.replace('-', '_')}", __package__)
    found: dict[str, Mutant] = {}
    for topic in pkgutil.iter_modules(package.__path__):
        module = importlib.import_module(f".{topic.name}", package.__name__)
        for part in vars(module).values():
            if inspect.isclass(part) and part.__module__ == module.__name__ and _DECLARED in vars(part):
                name, caught_by, parts = getattr(part, _DECLARED)
                if name in found:
                    raise ValueError(f"{api} has two mutants called {name}")
                found[name] = Mutant(
                    name, api, " ".join((inspect.getdoc(part) or "").split()), caught_by, parts
                )
    return list(found.values())
