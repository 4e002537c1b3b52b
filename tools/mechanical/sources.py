"""The reference controller's source, and changed copies of it."""

import compileall
import hashlib
import os
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = "reference_controller"

Sources = Mapping[str, str]
"""Source texts, by their path inside the package."""
Place = tuple[int, int]
"""A line from 1, and a column from 0."""


@dataclass(frozen=True)
class Mutant:
    id: str
    file: str
    first: Place
    last: Place
    """The end of the syntax node that the mutant changes, which begins at `first`."""
    start: int
    end: int
    text: str
    """The text that replaces the file's characters from `start` to `end`."""

    def overlaps(self, other: "Mutant") -> bool:
        return self.file == other.file and self.first[0] <= other.last[0] and other.first[0] <= self.last[0]


def read_reference() -> Sources:
    files = (path.relative_to(ROOT / PACKAGE) for path in sorted((ROOT / PACKAGE).rglob("*.py")))
    return {str(file): (ROOT / PACKAGE / file).read_text() for file in files if file.parts[0] != "mutants"}


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def mutated(sources: Sources, mutants: Iterable[Mutant]) -> Sources:
    """The files that these mutants change, with the changes made. No two mutants may overlap."""
    changed: dict[str, str] = {}
    for mutant in sorted(mutants, key=lambda each: -each.start):
        text = changed.get(mutant.file, sources[mutant.file])
        changed[mutant.file] = text[: mutant.start] + mutant.text + text[mutant.end :]
    return changed


def write_package(home: Path, sources: Sources) -> None:
    for file, text in sources.items():
        (home / PACKAGE / file).parent.mkdir(parents=True, exist_ok=True)
        (home / PACKAGE / file).write_text(text)
    compileall.compile_dir(home, quiet=1)


def link_package(original: Path, home: Path, changed: Sources) -> None:
    """Copies the package with the `changed` files. The others and their bytecode are hard links."""
    shutil.copytree(original / PACKAGE, home / PACKAGE, copy_function=os.link)
    for file, text in changed.items():
        path = home / PACKAGE / file
        # Python would trust the old bytecode of a file whose size and second of writing are the same.
        for stale in (path, *path.parent.glob(f"__pycache__/{path.stem}.*")):
            stale.unlink()
        path.write_text(text)
