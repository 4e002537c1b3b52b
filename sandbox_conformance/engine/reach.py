"""Reads from its bytecode what a user's step function can do, itself or in the functions that it calls."""

import contextlib
import dis
import functools
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import CodeType, FrameType, FunctionType, MethodType

# These raise when they are misused, which checks nothing. Any other library may be called in order to check.
_PLUMBING = {*sys.stdlib_module_names, __name__.partition(".")[0], "allure", "allure_commons", "yaml"} - {
    "subprocess",
    "unittest",
}


class Reach:
    """Finds which names a step function uses, and whether it can raise.

    `arguments` are the values that it is called with, since a fixture may be a function that checks.
    """

    def __init__(self, function: Callable[..., object], arguments: Iterable[object] = ()) -> None:
        self.names: set[str] = set()
        """Every global and attribute that the user's code names."""
        self.can_raise = False
        self._own_package = _package(getattr(inspect.unwrap(function), "__globals__", {}))
        self._reach([function, *(each for each in arguments if not _is_of_pytest(each))])

    @contextlib.contextmanager
    def following(self) -> Iterator[None]:
        """Also reads the code that runs within the block, which bytecode alone may not lead to."""
        ran: dict[CodeType, dict[str, object]] = {}

        def note(frame: FrameType, *_: object) -> None:
            ran[frame.f_code] = frame.f_globals

        earlier = sys.getprofile()
        sys.setprofile(note)
        try:
            yield
        finally:
            sys.setprofile(earlier)
        own = [(code, names) for code, names in ran.items() if not self._is_library(code, names)]
        self._reach([found for each in own for found in self._read_code(*each)])

    def _reach(self, fresh: list[object]) -> None:
        reached: dict[int, object] = {}
        while fresh := [each for each in fresh if id(each) not in reached]:
            reached |= {id(each): each for each in fresh}
            fresh = [found for each in fresh for found in self._read(each)]
            # Which object an attribute is taken from cannot be read, so any that has it will do.
            fresh += [
                inspect.getattr_static(each, name, None) for each in reached.values() for name in self.names
            ]

    def _read(self, thing: object) -> Iterator[object]:
        """Yields what may be called when `thing` is used."""
        if isinstance(thing, FunctionType):
            if wrapped := getattr(thing, "__wrapped__", None):
                yield wrapped
            if not self._is_library(thing.__code__, thing.__globals__):
                yield from self._read_function(thing)
            elif not wrapped and _package(thing.__globals__) not in _PLUMBING:
                self.can_raise = True
        elif isinstance(thing, MethodType):
            yield from (thing.__func__, thing.__self__)
        elif isinstance(thing, staticmethod | classmethod):
            yield thing.__func__
        elif isinstance(thing, property):
            if isinstance(get := thing.fget, FunctionType) and not self._is_library(
                get.__code__, get.__globals__
            ):
                yield get
        elif isinstance(thing, functools.partial):
            yield from (thing.func, *thing.args, *thing.keywords.values())
        elif isinstance(thing, dict | list | tuple):
            yield from filter(callable, thing.values() if isinstance(thing, dict) else thing)
        elif callable(thing):
            called = ("__init__", "__enter__", "__exit__") if isinstance(thing, type) else ("__wrapped__",)
            yield from (inspect.getattr_static(thing, name, None) for name in ("__call__", *called))

    def _read_function(self, function: FunctionType) -> Iterator[object]:
        yield from self._read_code(function.__code__, function.__globals__)
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # it has no value yet
                yield cell.cell_contents
        yield from (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())

    def _read_code(self, outermost: CodeType, names: Mapping[str, object]) -> Iterator[object]:
        for code in _used_code(outermost):
            self.names.update(code.co_names)
            self.can_raise |= any(each.opname == "RAISE_VARARGS" for each in dis.get_instructions(code))
            yield from (names.get(name, sys.modules.get(name)) for name in code.co_names)

    def _is_library(self, code: CodeType, names: Mapping[str, object]) -> bool:
        package = _package(names)
        return package != self._own_package and (package in _PLUMBING or "-packages" in code.co_filename)


def _used_code(code: CodeType) -> Iterator[CodeType]:
    """Yields the code, and that of the functions which it defines, except those that it never uses."""
    yield code
    loads = (each.argval for each in dis.get_instructions(code) if "LOAD" in each.opname)
    loaded = [name for each in loads for name in (each if type(each) is tuple else [each])]
    for each in code.co_consts:
        if isinstance(each, CodeType) and (each.co_name.startswith("<") or each.co_name in loaded):
            yield from _used_code(each)


def _package(names: Mapping[str, object]) -> str:
    """The top-level package of the module with these globals."""
    return str(names.get("__name__")).partition(".")[0]


def _is_of_pytest(fixture: object) -> bool:
    return str(getattr(fixture, "__module__", "")).startswith("_pytest.")
