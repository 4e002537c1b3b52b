"""The controller under test: a process that knows nothing of us but a kubeconfig."""

import collections
import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import SuiteError
from ..processes import GuardedProcess

# All else is left out: it could lead to the user's own cluster, or end up in a published log.
_INHERITED = ("PATH", "LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONPATH")
_KEPT_LOG_BYTES = 2**20
_SHORTEST_SECRET = 4
_NICENESS = 10


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict, repr=False)  # pytest prints arguments
    cwd: Path | None = None
    yields: bool = False
    """It runs at a lower priority, so that the controllers of timed scenarios get the cores first."""


class Controller:
    def __init__(self, command: Command, kubeconfig: Path, namespace: str, token: str) -> None:
        def fill(text: str) -> str:
            return text.replace("{kubeconfig}", str(kubeconfig)).replace("{namespace}", namespace)

        self._argv = [fill(word) for word in command.argv]
        self._cwd = command.cwd
        self._yields = command.yields
        self._env = {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            "HOME": str(kubeconfig.parent),
            "TMPDIR": str(kubeconfig.parent),
            **{name: fill(value) for name, value in command.env.items()},
            "KUBECONFIG": str(kubeconfig),
        }
        secrets = [token, *(value for value in command.env.values() if len(value) >= _SHORTEST_SECRET)]
        self.secrets = sorted(secrets, key=len, reverse=True)
        """What no report may hold."""
        self._process: GuardedProcess | None = None
        self._reader: threading.Thread | None = None
        self._output: collections.deque[bytes] = collections.deque()
        self._killed = False

    @property
    def pid(self) -> int | None:
        return self._process.popen.pid if self._process else None

    @property
    def killed(self) -> bool:
        """A fault has killed it, and it waits to be started again."""
        return self._killed

    def start(self) -> None:
        self.stop()
        try:
            self._process = GuardedProcess(self._argv, env=self._env, output=subprocess.PIPE, cwd=self._cwd)
        except OSError as error:
            raise SuiteError(f"the controller {self._argv[0]} cannot be started: {error.strerror}") from None
        if self._yields:
            with contextlib.suppress(OSError):  # it has exited already
                os.setpriority(os.PRIO_PGRP, os.getpgid(self._process.popen.pid), os.nice(0) + _NICENESS)
        self._reader = threading.Thread(target=self._read, args=(self._process.popen,), daemon=True)
        self._reader.start()

    def kill(self) -> None:
        """As a crash would, from the gateway's thread. `start` clears up after it."""
        if process := self._process:
            self._killed = True
            process.kill()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process and self._reader:
            process.stop()
            self._reader.join(1)
        self._killed = False

    def death(self) -> str | None:
        """How it ended, if it did so by itself."""
        code = self._process.popen.poll() if self._process else None
        if code is None or self._killed:
            return None
        return f"exited with status {code}" if code >= 0 else f"died of {signal.strsignal(-code)}"

    def log(self) -> str:
        return b"".join(list(self._output)).decode(errors="replace")

    def _read(self, popen: "subprocess.Popen[bytes]") -> None:
        assert popen.stdout
        size = sum(map(len, self._output))
        with popen.stdout:
            while chunk := os.read(popen.stdout.fileno(), 65536):
                self._output.append(chunk)
                size += len(chunk)
                while size > _KEPT_LOG_BYTES:
                    size -= len(self._output.popleft())
