"""The controller under test: a process that knows nothing of us but a kubeconfig."""

import collections
import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from ..errors import SuiteError
from ..kube.listener import Endpoint
from ..processes import GuardedProcess
from .secrecy import secrets_of

# All else is left out: it could lead to the user's own cluster, or end up in a published log.
_INHERITED = ("PATH", "LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONPATH")
_KEPT_LOG_BYTES = 2**20
_NICENESS = 10
_GRACE_SECONDS = 2


@dataclass(frozen=True)
class Command:
    argv: Sequence[str] = field(repr=False)  # pytest prints arguments, and these may hold secrets
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    cwd: Path | None = None
    yields: bool = False
    """Whether to run at a lower priority, so that the controllers of timed scenarios get the cores first."""
    replicas: int = 1
    """How many processes to start. Two or more elect a leader."""
    successor: "Command | None" = None
    """The other build, for a scenario that switches to it."""
    is_old: bool = False
    """Whether this is the build to upgrade from, and not the one under test."""


class Controller:
    """Starts, stops and watches one process of the controller, and keeps its output.

    Each start has its own token and kubeconfig, so a process that survives a kill is served nothing.
    """

    def __init__(
        self, command: Command, endpoint: Endpoint, home: Path, namespace: str, replica: str = "replica-1"
    ) -> None:
        self._command = command
        self._yields = command.yields
        self._replica = replica
        self._endpoint = endpoint
        self._namespace = namespace
        self.kubeconfig = home / "kubeconfig"
        self.secrets: frozenset[str] = frozenset()
        """The tokens and configured secrets to blank in reports."""
        self._starts = 0
        self._process: GuardedProcess | None = None
        self._reader: threading.Thread | None = None
        self._output: collections.deque[bytes] = collections.deque()
        self._output_is_cut = False
        self._killed = False
        self._is_dismissed = False
        self._may_detach = True
        self._issue_kubeconfig()

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    @property
    def ancestor(self) -> int | None:
        """The pid that all the controller's processes descend from, even those that have detached."""
        return self._process.popen.pid if self._process else None

    @property
    def killed(self) -> bool:
        """Whether a fault has killed the controller, which now waits to be started again."""
        return self._killed

    def start(self, command: Command | None = None) -> None:
        """Starts the controller anew, with `command` or else with its last one."""
        self.stop()
        self._command = command or self._command
        self._starts += 1
        if self._starts > 1:
            self.kubeconfig = self.kubeconfig.with_name(f"kubeconfig-{self._starts}")
            self._issue_kubeconfig()
        command, home = self._command, str(self.kubeconfig.parent)
        argv = [self._fill(word) for word in command.argv]
        env = {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            "HOME": home,
            "TMPDIR": home,
            **{name: self._fill(value) for name, value in command.env.items()},
            "KUBECONFIG": str(self.kubeconfig),
        }
        self._may_detach = True
        try:
            self._process = GuardedProcess(
                argv, env=env, output=subprocess.PIPE, cwd=command.cwd, niceness=_NICENESS * self._yields
            )
        except OSError as error:
            raise SuiteError(f"the controller {argv[0]} cannot be started: {error.strerror}") from None
        self._reader = threading.Thread(target=self._read, args=(self._process.output,), daemon=True)
        self._reader.start()

    def note_started(self) -> None:
        """Notes that the start is over.

        If the command still runs, it is no mere launcher, so its exit will count as the controller's.
        """
        self._may_detach = self._process is not None and self._process.poll() == 0

    def kill(self) -> None:
        """Kills the controller as a crash would, from the gateway's thread. `start` clears up later."""
        if process := self._process:
            self._endpoint.change_token()
            self._killed = True
            process.kill()

    def freeze(self) -> None:
        if process := self._process:
            process.freeze()

    def thaw(self) -> None:
        if process := self._process:
            process.thaw()

    def dismiss(self) -> None:
        """Stops the controller for good, with time to save data such as coverage counters.

        Its requests are refused meanwhile.
        """
        if self._process and not self._killed and not self.death():
            self._is_dismissed = self._killed = True
            self._endpoint.change_token()
            self.thaw()
            self._process.stop(_GRACE_SECONDS)
        self.stop()

    def stop(self, grace: float = 0) -> None:
        """Stops the controller. With `grace`, it gets SIGTERM first, and is served for up to that long."""
        process, self._process = self._process, None
        if process:
            process.stop(grace)
            self._endpoint.change_token()
        if process and self._reader:
            self._reader.join(1)
        self._killed = self._is_dismissed = False

    def death(self) -> str | None:
        """Describes how the controller ended by itself. None if it is running, or the suite ended it."""
        process = self._process
        code = process.poll() if process else None
        if process and code == 0 and self._may_detach:
            code = process.poll(descendants=True)
        if code is None or self._killed:
            return None
        return f"exited with status {code}" if code >= 0 else f"died of {signal.strsignal(-code)}"

    def log(self) -> str:
        text = b"".join(list(self._output)).decode(errors="replace")
        # What is left of the first line may be the end of a secret.
        return text[text.find("\n") + 1 :] if self._output_is_cut else text

    def _issue_kubeconfig(self) -> None:
        self._endpoint.write_kubeconfig(self.kubeconfig, self._namespace)
        configured = secrets_of(self._command.argv, self._command.env)
        self.secrets |= {self._endpoint.token, *configured, *map(self._fill, configured)}

    def _fill(self, text: str) -> str:
        values = {"kubeconfig": str(self.kubeconfig), "namespace": self._namespace, "replica": self._replica}
        for name, value in values.items():
            text = text.replace(f"{{{name}}}", value)
        return text

    def _read(self, output: IO[bytes]) -> None:
        size = sum(map(len, self._output))
        with output:
            while chunk := os.read(output.fileno(), 65536):
                if self._is_dismissed:  # or its last words would crowd out what it did in the scenario
                    continue
                self._output.append(chunk)
                size += len(chunk)
                while size > _KEPT_LOG_BYTES:
                    self._output_is_cut = True
                    size -= len(self._output.popleft())
