"""Reads from its bytecode what a user's step function can do, itself or in the functions that it calls."""

import dis
import functools
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from types import CodeType, FunctionType, MethodType

# These raise when they are misused, which checks nothing. Any other library may be called in order to check.
_PLUMBING = {*sys.stdlib_module_names, __name__.partition(".")[0], "allure", "allure_commons"} - {
    "subprocess",
    "unittest",
}


class Reach:
    """`arguments` are those that it is called with: a fixture may be a function that checks."""

    def __init__(self, function: Callable[..., object], arguments: Iterable[object] = ()) -> None:
        self.names: set[str] = set()
        """Every global and attribute that the user's code names."""
        self.can_raise = False
        self._own_package = _package(inspect.unwrap(function))
        reached: dict[int, object] = {}
        fresh: list[object] = [function, *arguments]
        while fresh := [each for each in fresh if id(each) not in reached]:
            reached |= {id(each): each for each in fresh}
            fresh = [found for each in fresh for found in self._read(each)]
            # Which object an attribute is taken from cannot be read, so any that has it will do.
            fresh += [
                inspect.getattr_static(each, name, None) for each in reached.values() for name in self.names
            ]

    def _read(self, thing: object) -> Iterator[object]:
        """What using it may call."""
        if isinstance(thing, FunctionType):
            if wrapped := getattr(thing, "__wrapped__", None):
                yield wrapped
            if not self._is_library(thing):
                yield from self._read_function(thing)
            elif not wrapped and _package(thing) not in _PLUMBING:
                self.can_raise = True
        elif isinstance(thing, MethodType):
            yield from (thing.__func__, thing.__self__)
        elif isinstance(thing, staticmethod | classmethod):
            yield thing.__func__
        elif isinstance(thing, property):
            if isinstance(thing.fget, FunctionType) and not self._is_library(thing.fget):
                yield thing.fget
        elif isinstance(thing, functools.partial):
            yield from (thing.func, *thing.args, *thing.keywords.values())
        elif isinstance(thing, dict | list | tuple):
            yield from filter(callable, thing.values() if isinstance(thing, dict) else thing)
        elif callable(thing):
            called = ("__init__", "__enter__", "__exit__") if isinstance(thing, type) else ("__wrapped__",)
            yield from (inspect.getattr_static(thing, name, None) for name in ("__call__", *called))

    def _read_function(self, function: FunctionType) -> Iterator[object]:
        for code in _used_code(function.__code__):
            self.names.update(code.co_names)
            self.can_raise |= any(each.opname == "RAISE_VARARGS" for each in dis.get_instructions(code))
            yield from (function.__globals__.get(name, sys.modules.get(name)) for name in code.co_names)
        yield from inspect.getclosurevars(function).nonlocals.values()
        yield from (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())

    def _is_library(self, function: FunctionType) -> bool:
        file = function.__code__.co_filename
        return _package(function) != self._own_package and (
            _package(function) in _PLUMBING or "-packages" in file
        )


def _used_code(code: CodeType) -> Iterator[CodeType]:
    """With the functions that it defines, but for those that it then forgets about."""
    yield code
    loads = (each.argval for each in dis.get_instructions(code) if "LOAD" in each.opname)
    loaded = [name for each in loads for name in (each if type(each) is tuple else [each])]
    for each in code.co_consts:
        if isinstance(each, CodeType) and (each.co_name.startswith("<") or each.co_name in loaded):
            yield from _used_code(each)


def _package(function: object) -> str:
    return str(getattr(function, "__globals__", {}).get("__name__")).partition(".")[0]
