"""Lets a caller swap any class of the controller for a subclass."""

from typing import TypeVar, cast

Part = TypeVar("Part", bound=type)


class Parts:
    def __init__(self, *replacements: type) -> None:
        self._replacements = replacements

    def __call__(self, part: Part) -> Part:
        """The class to build in place of `part`: by default, itself."""
        return cast(Part, next((each for each in self._replacements if issubclass(each, part)), part))
