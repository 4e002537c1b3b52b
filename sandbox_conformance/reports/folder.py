"""The output folder. A run replaces what an earlier run wrote there, and destroys nothing else."""

import contextlib
import fcntl
import hashlib
import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ..errors import UsageError

_MAX_NAME_BYTES = 140


@dataclass(frozen=True)
class Producer:
    """A command that fills an output folder. Each has its own ledger, and so leaves the other's files."""

    ledger: str
    names: tuple[str, ...]
    """The files that it may write, and so must not find there."""


_REPORTS = ("report.json", "report.html", "junit.xml", "summary.md", "badge.svg")
RUN = Producer(
    ".sandbox-conformance-files", (*_REPORTS, "mutants.json", "explore.json", "evidence", "allure-results")
)
COMMENT, REVIEW_PAGE = "comment.md", "review.html"
REVIEW = Producer(".sandbox-conformance-review", (COMMENT, REVIEW_PAGE))


class OutputFolder:
    def __init__(self, path: Path, ledger: IO[bytes]) -> None:
        self.path = path
        self._ledger = ledger
        self._written: set[str] = set()

    @classmethod
    @contextlib.contextmanager
    def open(cls, chosen: Path | None, default: Path, producer: Producer = RUN) -> Iterator["OutputFolder"]:
        """Locks and empties the folder. Raises UsageError if a foreign file has one of the producer's names.

        If another run is using the default folder, this one takes the next: NAME-2, NAME-3.
        """
        others = (default.with_name(f"{default.name}-{number}") for number in itertools.count(2))
        for path in [chosen] if chosen else itertools.chain([default], others):
            try:
                path.mkdir(parents=True, exist_ok=True)
                ledger = (path / producer.ledger).open("a+b", buffering=0)
            except OSError as error:
                raise UsageError(f"{path}: cannot write reports here: {error.strerror}") from None
            with ledger:
                try:
                    fcntl.flock(ledger, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                folder = cls(path, ledger)
                folder.clear()
                for name in producer.names:
                    if (path / name).is_file():
                        raise _foreign(path / name)
                yield folder
                return
        raise UsageError(f"{chosen}: another run is writing here; choose another --out")

    def write(self, name: str, content: str | bytes) -> None:
        """Writes a file atomically, and lists it in the ledger so that the next run removes it."""
        path = self.path / name
        if name not in self._written:
            if path.exists():
                raise _foreign(path)
            self._written.add(name)
            line = os.fsencode(f"{name}\n")
            with _naming(path):
                while line:  # a disk that is nearly full takes a part
                    line = line[self._ledger.write(line) :]
        self.keep(name, content)

    def keep(self, name: str, content: str | bytes) -> None:
        """Writes a file atomically without listing it in the ledger, so that later runs leave it alone."""
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)

    def read(self, name: str) -> str:
        return (self.path / name).read_text(encoding="utf-8")

    def clear(self) -> None:
        """Removes the files in the ledger, this run's or the last one's. That needs no free disk space."""
        _remove_listed(self.path, self._ledger)
        self._written.clear()


def write_whole(path: Path, content: str | bytes) -> None:
    """Writes a file atomically, so that a reader sees all of it or none."""
    draft = path.with_name(f".{path.name}.draft")
    with _naming(path):
        try:
            draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def file_name(name: str) -> str:
    """Shortens a name that is too long for some file systems to its beginning and a digest of the whole."""
    data = name.encode()
    if len(data) <= _MAX_NAME_BYTES:
        return name
    digest = hashlib.sha256(data).hexdigest()[:12]
    return f"{data[: _MAX_NAME_BYTES - 13].decode(errors='ignore')}-{digest}"


def withdraw_reports(folder: Path, producer: Producer = RUN) -> None:
    """Removes an earlier run's reports.

    Otherwise they could pass for those of a run that ends before it opens its folder.
    """
    # There may be no earlier run, or one that is still going.
    with contextlib.suppress(OSError), (folder / producer.ledger).open("r+b", buffering=0) as ledger:
        fcntl.flock(ledger, fcntl.LOCK_EX | fcntl.LOCK_NB)
        _remove_listed(folder, ledger)


def _remove_listed(folder: Path, ledger: IO[bytes]) -> None:
    ledger.seek(0)
    root = folder.resolve()
    listed = (root / os.fsdecode(name) for name in ledger.read().splitlines())
    # Not Path.is_file, which raises for a name that was too long to write.
    for path in (path for path in listed if os.path.isfile(path)):  # noqa: PTH113
        if path.resolve().is_relative_to(root):
            path.unlink()
            for parent in path.relative_to(root).parents[:-1]:
                with contextlib.suppress(OSError):  # it holds something of the user's
                    (root / parent).rmdir()
    ledger.truncate(0)


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Adds the path to an OSError from the block, since the error of a failed write names no file."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _foreign(path: Path) -> UsageError:
    return UsageError(f"{path}: this file was not written by a run; move it, or choose another --out")
