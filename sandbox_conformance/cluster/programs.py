"""A group of programs that are only useful together: when one dies, the others are ended too.

Without that, a dead KWOK would look like a controller whose pods never become ready. With it, every
scenario loses its API server and ends as an `error`.
"""

import os
import threading
from collections.abc import Mapping
from pathlib import Path
from types import TracebackType
from typing import Self

from ..errors import SuiteError
from ..processes import GuardedProcess
from .binaries import version_of

_LOG_LINES = 15
_LOG_BYTES = 16_384


class Programs:
    def __init__(self, binaries: Mapping[str, Path], directory: Path) -> None:
        self._binaries = binaries
        self._directory = directory
        # KWOK reads ~/.kwok and KWOK_* variables, and etcd reads ETCD_*: none of the user's may reach them.
        self._env = {"HOME": str(directory), "TMPDIR": str(directory), "PATH": os.defpath}
        self._env["GOGC"] = "300"  # cores are scarcer than memory
        self._running: dict[str, GuardedProcess] = {}
        self._death: str | None = None
        self._closing = threading.Event()
        self._monitor = threading.Thread(target=self._watch, name="control-plane-monitor", daemon=True)

    def __enter__(self) -> Self:
        self._monitor.start()
        return self

    def __exit__(self, _: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._closing.set()
        self._monitor.join()
        self._notice_death()
        for process in reversed(self._running.values()):
            process.stop()
        if error is None or isinstance(error, Exception):
            self.check()

    def start(self, name: str, *arguments: str) -> None:
        argv = [str(self._binaries[name]), *arguments]
        with self._log(name).open("wb") as log:
            try:
                self._running[name] = GuardedProcess(argv, env=self._env, output=log, cwd=self._directory)
            except OSError as error:
                raise SuiteError(f"cannot start {argv[0]}: {error.strerror}") from None

    def version(self, name: str) -> str:
        return version_of(self._binaries[name], self._env)

    def check(self) -> None:
        if self._death:
            raise SuiteError(self._death)

    def last_lines(self, name: str) -> str:
        with self._log(name).open("rb") as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_BYTES))
            lines = log.read().decode(errors="replace").splitlines()[-_LOG_LINES:]
        return "\n".join([f"The last log lines of {name}:", *(f"  {line}" for line in lines)])

    def _log(self, name: str) -> Path:
        return self._directory / f"{name}.log"

    def _watch(self) -> None:
        while not self._closing.wait(0.1):
            self._notice_death()

    def _notice_death(self) -> None:
        running = self._running.copy()
        for name, process in running.items():
            if self._death is None and (code := process.poll()) is not None:
                how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
                self._death = f"{name} {how}. {self.last_lines(name)}"
        if self._death:
            for process in running.values():
                process.kill()
