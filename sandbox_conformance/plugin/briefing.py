"""What the run's main process and its xdist workers tell each other once the workers have started."""

import os
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ..engine.setup import Setup
from ..runs.plan import RunPlan

T = TypeVar("T")

WORKER_INPUT = "sandbox_conformance"
"""The key under which a worker gets the mailbox's folder."""


@dataclass(frozen=True)
class Collection:
    """The feature files and scenarios of ours that pytest has collected."""

    files: list[Path]
    folders: list[Path]
    """The folders on the way to the files, to be checked for broken links, which pytest skips in silence."""
    callers: list[Path]
    """The test modules whose `bundled_scenarios()` brought the config's own feature files in."""
    apis: list[str]
    """The APIs for which the shared feature files were collected."""
    jobs: dict[str, str]
    """Job names by pytest node id, for the scenarios that pytest's own filters left."""
    needs_plan: bool
    """Whether the run needs a plan. If not, it is about the user's other tests alone."""


@dataclass(frozen=True)
class Brief:
    """What the main process tells each worker so that it can play scenarios."""

    plan: RunPlan
    out: Path
    holds_on_failure: bool
    setup: Setup | None = None
    trouble: str = ""
    """Why `setup` is None."""


class Mailbox:
    """Passes one object of each type between processes through a private folder, as xdist cannot."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def post(self, letter: object) -> None:
        draft = self.folder / f"draft-{os.getpid()}"
        draft.write_bytes(pickle.dumps(letter))
        draft.replace(self.folder / type(letter).__name__)

    def read(self, kind: type[T]) -> T | None:
        path = self.folder / kind.__name__
        return pickle.loads(path.read_bytes()) if path.exists() else None
