"""The output folder. A run replaces what an earlier run wrote there, and destroys nothing else."""

import contextlib
import fcntl
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from ..errors import UsageError

_LEDGER = ".sandbox-conformance-files"
_OUR_NAMES = (
    "report.json",
    "report.html",
    "junit.xml",
    "summary.md",
    "badge.svg",
    "mutants.json",
    "explore.json",
    "evidence",
    "allure-results",
)


class OutputFolder:
    def __init__(self, path: Path, ledger: IO[str]) -> None:
        self.path = path
        self._ledger = ledger
        self._written: set[str] = set()

    @classmethod
    @contextlib.contextmanager
    def open(cls, chosen: Path | None, default: Path) -> Iterator["OutputFolder"]:
        """If another run is using the default folder, this one takes the next: NAME-2, NAME-3."""
        others = (default.with_name(f"{default.name}-{number}") for number in itertools.count(2))
        for path in [chosen] if chosen else itertools.chain([default], others):
            try:
                path.mkdir(parents=True, exist_ok=True)
                ledger = (path / _LEDGER).open("a+", encoding="utf-8")
            except OSError as error:
                raise UsageError(f"{path}: cannot write reports here: {error.strerror}") from None
            with ledger:
                try:
                    fcntl.flock(ledger, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                folder = cls(path, ledger)
                folder._clear()
                yield folder
                return
        raise UsageError(f"{chosen}: another run is writing here; choose another --out")

    def write(self, name: str, content: str | bytes) -> None:
        """The file appears whole."""
        path = self.path / name
        if name not in self._written:
            if path.exists():
                raise _foreign(path)
            self._written.add(name)
            print(name, file=self._ledger, flush=True)
        self.keep(name, content)

    def keep(self, name: str, content: str | bytes) -> None:
        """As `write`, for a file that later runs leave alone."""
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.draft")
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        draft.replace(path)

    def read(self, name: str) -> str:
        return (self.path / name).read_text(encoding="utf-8")

    def _clear(self) -> None:
        self._ledger.seek(0)
        root = self.path.resolve()
        listed = (root / name for name in self._ledger.read().splitlines())
        earlier = {path for path in listed if path.resolve().is_relative_to(root) and path.is_file()}
        for name in _OUR_NAMES:
            if (root / name).is_file() and root / name not in earlier:
                raise _foreign(self.path / name)
        for path in earlier:
            path.unlink()
            for parent in path.relative_to(root).parents[:-1]:
                with contextlib.suppress(OSError):  # it holds something of the user's
                    (root / parent).rmdir()
        self._ledger.truncate(0)


def _foreign(path: Path) -> UsageError:
    return UsageError(f"{path}: this file was not written by a run; move it, or choose another --out")
