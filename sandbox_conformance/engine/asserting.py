"""Turns a failed `assert` in a user's step into an observation, and keeps asserts on under PYTHONOPTIMIZE."""

import functools
import importlib.machinery
import sys
from collections.abc import Callable, Sequence
from types import CodeType, ModuleType

from ..errors import SuiteError
from .redaction import without_terminal_codes


def observe(predicate: Callable[..., object], *arguments: object) -> str | None:
    """Calls a check, and returns what it observes or its failed assert's message. None means all is well."""
    try:
        observed = predicate(*arguments)
    except BaseException as error:
        if (observed := failed_assertion(error)) is None:
            raise
    # A check that returns False for "not met" would otherwise pass.
    if observed is None or (isinstance(observed, str) and observed):
        return observed
    raise SuiteError(
        f"a check returned {observed!r}; it must return what it observes, or None if all is well"
    )


def failed_assertion(error: BaseException) -> str | None:
    """The message of a failed assert, of pytest.fail or of pytest.raises. None for any other error."""
    import pytest  # too slow for the commands that play no step

    is_timeout = "pytest-timeout" in str(error)  # no judgement of the controller
    if not isinstance(error, AssertionError | pytest.fail.Exception) or is_timeout:
        return None
    # pytest adds that line even where it has no value to show.
    return (
        without_terminal_codes(str(error)).removesuffix("\nassert False") or "an assertion of the step failed"
    )


class UnoptimizedLoader(importlib.machinery.SourceFileLoader):
    """Compiles a module from source with its asserts, ignoring cached bytecode, which may lack them."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True, optimize=0)


class _UnoptimizedFinder(importlib.machinery.PathFinder):
    @classmethod
    def find_spec(
        cls, fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        spec = super().find_spec(fullname, path, target)
        if spec and type(spec.loader) is importlib.machinery.SourceFileLoader:
            spec.loader = UnoptimizedLoader(fullname, spec.loader.path)
        return spec


@functools.cache
def keep_asserts() -> None:
    """Keeps asserts on in every module imported from here on, since a step may assert in any of them."""
    if sys.flags.optimize:
        sys.meta_path.insert(sys.meta_path.index(importlib.machinery.PathFinder), _UnoptimizedFinder)
