"""Child processes that cannot outlive us, even if we are killed with SIGKILL.

Each runs under a keeper (keeper.py) that waits on a pipe from us. When the pipe closes, for whatever reason,
the keeper ends the program and all that it started.
"""

import contextlib
import marshal
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, cast

_KEEPER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py"))]


class GuardedProcess:
    def __init__(
        self,
        argv: Sequence[str],
        *,
        env: Mapping[str, str],
        output: int | IO[bytes],
        cwd: Path | None = None,
        niceness: int = 0,
    ) -> None:
        """Starts argv with stdout and stderr sent to `output`. Raises OSError if it cannot start."""
        variables = {os.fsencode(name): os.fsencode(value) for name, value in env.items()}
        request = marshal.dumps((list(map(os.fsencode, argv)), variables, os.fsencode(cwd or "."), niceness))
        self.popen = subprocess.Popen(
            _KEEPER, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=output, process_group=0
        )
        """The keeper: the ancestor of the program and of all that it starts."""
        self.output = self.popen.stderr
        """The program's output, if the caller asked for a pipe. The caller reads and closes it."""
        self._orders, self._news = cast(IO[bytes], self.popen.stdin), cast(IO[bytes], self.popen.stdout)
        self._codes: dict[bytes, int] = {}
        self._lock = threading.Lock()
        try:
            self._orders.write(request)
            self._orders.flush()
            self._listen()
            if b"started" not in self._codes:
                number = self._codes.get(b"failed")
                raise OSError(number, os.strerror(number) if number else "its keeper died", argv[0])
        except BaseException:
            self.stop()
            if self.output:
                self.output.close()
            raise
        self.pid = self._codes[b"started"]
        os.set_blocking(self._news.fileno(), False)

    def poll(self, descendants: bool = False) -> int | None:
        """The program's exit code, or None while it runs.

        With `descendants`, it is None until all of them have ended too, and then the code of the last.
        """
        self._listen()
        return self._codes.get(b"empty" if descendants else b"exited")

    def wait(self) -> int:
        while (code := self.poll()) is None:
            time.sleep(0.02)
        return code

    def stop(self, grace: float = 0) -> None:
        """Ends the process and all it started: SIGTERM, up to `grace` seconds, then SIGKILL."""
        if self._news.closed:
            return
        if grace:
            # A wrapper outside the group may pass the signal on, and a second one means "exit at once".
            self._signal_strays(signal.SIGTERM, with_parents=False)
            self._signal_group(signal.SIGTERM)
            deadline = time.monotonic() + grace
            while self.poll(descendants=True) is None and time.monotonic() < deadline:
                time.sleep(0.005)
        self.kill()
        os.set_blocking(self._news.fileno(), True)
        while self._listen():
            pass
        self._signal_group(signal.SIGKILL)  # the keeper has, unless it was killed itself
        self.popen.wait()
        with self._lock:
            self._news.close()

    def kill(self) -> None:
        """Tells the keeper to SIGKILL the program and all it started, and returns at once.

        Call `stop` later.
        """
        with self._lock, contextlib.suppress(BrokenPipeError):
            if not self._orders.closed:
                with self._orders:
                    self._orders.write(b"\n")  # a fork of ours may be holding the pipe open

    def freeze(self) -> None:
        """Suspends the program and its descendants. The keeper stays awake, so that it can still end them."""
        self._signal_strays(signal.SIGSTOP)
        self._signal_group(signal.SIGSTOP)
        if self.popen.returncode is None:  # send_signal would reap it
            os.kill(self.popen.pid, signal.SIGCONT)

    def thaw(self) -> None:
        self._signal_strays(signal.SIGCONT)
        self._signal_group(signal.SIGCONT)

    def _signal_strays(self, number: int, with_parents: bool = True) -> None:
        """Signals the descendants that left the keeper's group, as under `timeout`. Only Linux lists them."""
        left = _children(self.popen.pid) if self.popen.returncode is None else []
        while left:
            pid = left.pop()
            left += (children := _children(pid))
            with contextlib.suppress(ProcessLookupError, PermissionError):
                if (with_parents or not children) and os.getpgid(pid) != self.popen.pid:
                    os.kill(pid, number)

    def _signal_group(self, number: int) -> None:
        # Until the keeper is reaped, its id names our group and no other.
        if self.popen.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.popen.pid, number)

    def _listen(self) -> bool:
        """Reads the keeper's reports into `_codes`. Returns False once the keeper is gone."""
        with self._lock, contextlib.suppress(BlockingIOError):
            words = [] if self._news.closed else os.read(self._news.fileno(), 4096).split()
            self._codes.update(zip(words[::2], map(int, words[1::2]), strict=True))
            if not words:
                self._codes = {b"exited": -signal.SIGKILL, b"empty": -signal.SIGKILL, **self._codes}
                return False
        return True


def _children(pid: int) -> list[int]:
    with contextlib.suppress(OSError):
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        return [int(child) for each in lists for child in each.read_text().split()]
    return []
