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
    """What pytest found of ours."""

    files: list[Path]
    folders: list[Path]
    """Those on the way to the files, where pytest passes over a broken link in silence."""
    callers: list[Path]
    """The test modules whose `bundled_scenarios()` brought the config's own feature files in."""
    apis: list[str]
    """Those for which the shared files among them were collected."""
    jobs: dict[str, str]
    """Their names by node id, for those that pytest's own filters left."""
    needs_plan: bool
    """Otherwise the run is about the user's other tests alone."""


@dataclass(frozen=True)
class Brief:
    """What it takes to play the scenarios."""

    plan: RunPlan
    out: Path
    holds_on_failure: bool
    setup: Setup | None = None
    trouble: str = ""
    """Why there is no setup."""


class Mailbox:
    """A private folder with one letter of each type. xdist has no channel for this."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def post(self, letter: object) -> None:
        draft = self.folder / f"draft-{os.getpid()}"
        draft.write_bytes(pickle.dumps(letter))
        draft.replace(self.folder / type(letter).__name__)

    def read(self, kind: type[T]) -> T | None:
        path = self.folder / kind.__name__
        return pickle.loads(path.read_bytes()) if path.exists() else None
