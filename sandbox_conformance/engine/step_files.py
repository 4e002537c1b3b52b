"""Imports a user's step files, each under a name of its own."""

import importlib.abc
import importlib.util
import sys
import traceback
from collections.abc import Collection
from pathlib import Path
from types import ModuleType

from ..errors import UsageError
from .asserting import UnoptimizedLoader, keep_asserts

_USERS_PREFIX = "sandbox_conformance_steps:"
_STEP_FILES: dict[Path, ModuleType] = {}


def is_in_view(module: str, step_modules: Collection[str]) -> bool:
    """Whether its steps count beside those step files. A user's test may import one again, by its name."""
    file = getattr(sys.modules.get(module), "__file__", None)
    is_step_file = module.startswith(_USERS_PREFIX) or bool(file and Path(file).resolve() in _STEP_FILES)
    return module in step_modules or not is_step_file


def import_step_file(path: Path, loader: importlib.abc.Loader | None = None) -> ModuleType:
    """Only the first call runs the file, so whoever has a loader of their own must come first."""
    if path in _STEP_FILES:
        return _STEP_FILES[path]
    name = f"{_USERS_PREFIX}{path}"
    keep_asserts()
    spec = importlib.util.spec_from_file_location(
        name, path, loader=loader or UnoptimizedLoader(name, str(path))
    )
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # sys.exit and pytest.importorskip too
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
        ]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        raise UsageError(f"{path}:{line}: {type(error).__name__}: {error}") from None
    _STEP_FILES[path] = module
    return module
