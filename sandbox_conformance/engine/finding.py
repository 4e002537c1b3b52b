"""Finds feature files, and the step files beside them. Nothing that may hold a scenario is passed over."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..errors import UsageError

_API_TAG = re.compile(rb"[^\w#|@]*(@[^@#]*)*?@api:")
_DOC_STRING = re.compile(rb'^[ \t]*("""|```)[\w/+. -]*$.*?^[ \t]*\1', re.MULTILINE | re.DOTALL)
_RESOURCE_FORK = "._"
"""The prefix of the metadata file that macOS puts beside each file in archives and on foreign disks."""


def is_feature_name(path: Path) -> bool:
    return path.suffix.lower() == ".feature" and not path.name.startswith(_RESOURCE_FORK)


def is_step_file_name(path: Path) -> bool:
    return f"_{path.name}".endswith("_steps.py") and not path.name.startswith((_RESOURCE_FORK, ".#"))


def feature_files(paths: Iterable[Path]) -> list[Path]:
    """The feature files at or under these paths, each once, however many links lead to it."""
    files: dict[Path, None] = {}
    for path in paths:
        try:
            path.stat()
        except FileNotFoundError:
            raise UsageError(f"{path}: no such file or folder") from None
        except OSError as error:
            raise UsageError(f"{path}: {error.strerror}") from None
        found = list(_search(path, set())) if path.is_dir() else [path]
        if not found:
            raise UsageError(f"{path}: no .feature file in this folder")
        files.update(dict.fromkeys(file.resolve() for file in found))
    return list(files)


def _search(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in seen:
        return
    seen.add(real)
    for entry in entries_of(folder):
        if entry.is_dir():
            yield from _search(entry, seen)
        elif is_feature_name(entry):
            yield entry


def entries_of(folder: Path) -> list[Path]:
    """Lists a folder.

    Raises UsageError for a broken link that may have led to scenarios. Hidden links, such as an editor's
    lock, are ignored.
    """
    try:
        entries = {entry: entry.exists() for entry in sorted(folder.iterdir())}
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}") from None
    for entry, exists in entries.items():
        may_matter = (is_feature_name(entry) or not entry.suffix) and not entry.name.startswith(".")
        if not exists and may_matter and entry.is_symlink():
            raise UsageError(f"{entry}: this link leads nowhere ({entry.readlink()}); mend or remove it")
    return [entry for entry, exists in entries.items() if exists]


def has_api_tag(path: Path) -> bool:
    """Whether a feature file has an `@api:` tag outside its doc strings."""
    # Read as bytes, since somebody else's feature file may have any encoding.
    text = b"\n".join(path.read_bytes().replace(b"\0", b"").splitlines())
    return any(map(_API_TAG.match, _DOC_STRING.sub(b"", text).splitlines()))


def step_files(paths: Sequence[Path], files: Sequence[Path] | None = None) -> list[Path]:
    """Finds the user's step files: beside their feature files, or in a folder that `paths` name."""
    beside = {file.parent for file in (feature_files(paths) if files is None else files)}
    folders = beside | {path.resolve() for path in paths if path.is_dir()}
    found = (file for folder in folders for file in folder.glob("*steps.py") if is_step_file_name(file))
    # The folder that plain pytest is given is most often a whole project.
    return sorted(file for file in found if _is_ours(file, by_default=files is None or file.parent in beside))


def _is_ours(path: Path, by_default: bool) -> bool:
    """Whether a `*steps.py` file is for this suite.

    The steps of a user's other features often have such a name too.
    """
    with contextlib.suppress(OSError):  # importing it will name the cause
        source = path.read_bytes()
        return b"sandbox_conformance" in source or (by_default and b"pytest_bdd" not in source)
    return by_default
