"""Step parameters with a few wordings, each with its own function, as in `that pod {accident}`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., object])


@dataclass(frozen=True)
class Wording:
    api: str | None
    phrase: str
    function: Callable[..., Any]
    """Called with the World, the phrase's values, and by keyword whatever the step passes on."""


@dataclass(frozen=True)
class Chosen:
    wording: Wording
    values: list[Any]

    def __call__(self, world: object, **passed: object) -> Any:
        return self.wording.function(world, *self.values, **passed)


class Choice:
    def __init__(self, name: str) -> None:
        self.name = name
        self._wordings: list[Wording] = []
        CHOICES.append(self)

    def wording(self, phrase: str, api: str | None = None) -> Callable[[Function], Function]:
        def register(function: Function) -> Function:
            self._wordings.append(Wording(api, phrase, function))
            return function

        return register

    def wordings(self, api: str) -> list[Wording]:
        return [each for each in self._wordings if each.api in (None, api)]


CHOICES: list[Choice] = []
