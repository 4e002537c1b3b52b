"""Puts off the imports that a library makes eagerly, for parts of it that few runs use."""

import contextlib
import importlib
import sys
import types
from collections.abc import Iterator
from typing import Any


class _StandIn(types.ModuleType):
    is_deferring = True

    def __getattr__(self, name: str) -> Any:
        def real() -> Any:
            return getattr(importlib.import_module(self.__name__), name)

        if name.startswith("__"):
            raise AttributeError(name)
        return (lambda *arguments, **options: real()(*arguments, **options)) if self.is_deferring else real()


@contextlib.contextmanager
def deferred(*modules: str) -> Iterator[None]:
    """Each is imported at its first use. What the block imports from one by name can only be called."""
    stand_ins = {name: _StandIn(name) for name in modules if name not in sys.modules}
    sys.modules.update(stand_ins)
    try:
        yield
    finally:
        for name, stand_in in stand_ins.items():
            stand_in.is_deferring = False
            del sys.modules[name]
