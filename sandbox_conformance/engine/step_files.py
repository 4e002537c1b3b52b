"""Imports a user's step files, and the modules beside them that they import.

Each folder is a package under a name that no import statement can spell, and its modules have an `__import__`
of their own, which looks there first. `sys.path` stays as it is, so two folders may each have a helpers.py,
and no other code ever gets one of them for a module of the same name. Each file runs once.
"""

import builtins
import functools
import importlib.abc
import importlib.util
import sys
import traceback
from collections.abc import Collection, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType

from ..errors import UsageError
from .asserting import UnoptimizedLoader, keep_asserts
from .finding import is_step_file_name

_USERS_PREFIX = "sandbox_conformance_steps:"
_NEVER_SHADOWED = {*sys.stdlib_module_names, __name__.partition(".")[0]}
_MODULES: dict[Path, ModuleType] = {}
"""The user's imported modules, by real path."""
_FOLDERS: dict[str, Path] = {}
"""The folders of step files, by the name of their package."""
_LOADERS: dict[Path, importlib.abc.Loader] = {}
"""The loaders that callers have given, such as pytest's assert rewriter, by folder."""


def is_in_view(module: str, step_modules: Collection[str]) -> bool:
    """Whether the steps that `module` defines belong in a vocabulary with these step modules.

    A step file that a user's test imports again, by its plain name, does not count twice.
    """
    if module.startswith(_USERS_PREFIX):
        return any(_folder_of(module).is_relative_to(_folder_of(each)) for each in step_modules)
    file = getattr(sys.modules.get(module), "__file__", None)
    return not (file and Path(file).resolve() in _MODULES)


def import_step_file(path: Path, loader: importlib.abc.Loader | None = None) -> ModuleType:
    """Imports a step file. Only the first call runs it, so a caller with its own loader must come first."""
    file = path.resolve()
    if loader:
        _LOADERS[file.parent] = loader
    try:
        return _step_module(file)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # sys.exit and pytest.importorskip too
        frames = traceback.walk_tb(error.__traceback__)
        places = [
            f"{path if frame.f_code.co_filename == str(file) else frame.f_code.co_filename}:{line}"
            for frame, line in frames
            if str(frame.f_globals.get("__name__")).startswith(_USERS_PREFIX)
        ]
        place = places[-1] if places else f"{path}:{getattr(error, 'lineno', 1)}"
        raise UsageError(f"{place}: {type(error).__name__}: {error}") from None


def _step_module(file: Path) -> ModuleType:
    if file not in _MODULES:
        name = f"{_package_for(file.parent)}.{_without_dots(file.stem)}"
        spec = importlib.util.spec_from_file_location(name, file, loader=_NeighbourLoader(name, str(file)))
        assert spec
        sys.modules[name] = importlib.util.module_from_spec(spec)
        _run(sys.modules[name], file)
    return _MODULES[file]


def _run(module: ModuleType, file: Path) -> None:
    folder = _folder_of(module.__name__)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": functools.partial(_import, folder, file)}
    _MODULES[file] = module
    try:
        (_LOADERS.get(folder) or UnoptimizedLoader(module.__name__, str(file))).exec_module(module)
    except BaseException:
        del _MODULES[file], sys.modules[module.__name__]
        raise


def _without_dots(name: str) -> str:
    return name.replace("%", "%25").replace(".", "%2E")


def _folder_of(module: str) -> Path:
    return _FOLDERS[module.partition(".")[0]]


def _package_for(folder: Path) -> str:
    name = _USERS_PREFIX + _without_dots(str(folder))
    if name not in sys.modules:
        keep_asserts()
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(0, _Finder)
        _FOLDERS[name] = folder
        sys.modules[name] = importlib.util.module_from_spec(ModuleSpec(name, None, is_package=True))
        sys.modules[name].__path__.append(str(folder))
    return name


def _import(
    folder: Path,
    importer: Path,
    name: str,
    globals: Mapping[str, object] | None = None,
    locals: Mapping[str, object] | None = None,
    fromlist: Sequence[str] | None = (),
    level: int = 0,
) -> ModuleType:
    if level == 0 and _is_neighbour(name.partition(".")[0], folder, importer):
        return builtins.__import__(name, {"__package__": _package_for(folder)}, None, fromlist, 1)
    return builtins.__import__(name, globals, locals, fromlist, level)


@functools.cache
def _is_neighbour(name: str, folder: Path, importer: Path) -> bool:
    beside = None if name in _NEVER_SHADOWED else PathFinder.find_spec(name, [str(folder)])
    if not beside:
        return False
    usual = (
        getattr(sys.modules[name], "__spec__", None)
        if name in sys.modules
        else importlib.util.find_spec(name)
    )
    if not beside.origin:  # a plain folder, such as kubernetes/ with manifests in it
        return not usual
    file = Path(beside.origin).resolve()
    if not (usual and usual.origin) or is_step_file_name(file):
        return True
    # If the user's tests can import this very file, the steps share that module with them.
    return file not in (importer, Path(usual.origin).resolve())


class _Finder:
    @staticmethod
    def find_spec(
        fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(fullname, path, target) if fullname.startswith(_USERS_PREFIX) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _NeighbourLoader(fullname, spec.loader.path)
        return spec


class _NeighbourLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        """Runs a module beside a step file, or reuses the one that has run already."""
        # An import returns whatever is in `sys.modules` afterwards.
        file = Path(self.path).resolve()
        if file in _MODULES or is_step_file_name(file):
            sys.modules[module.__name__] = _step_module(file)
        else:
            _run(module, file)
