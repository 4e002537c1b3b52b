"""Child processes that cannot outlive us, even if we are killed with SIGKILL.

Each child runs in the process group of a small shell that waits on a pipe from us. When the pipe closes,
for whatever reason, the shell kills its whole group. That needs no Linux-only call, and it also reaches
the children of a wrapper script.
"""

import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

_GUARD = "trap '' HUP INT TERM; read _; kill -s KILL 0"


class GuardedProcess:
    def __init__(
        self,
        argv: Sequence[str],
        *,
        env: Mapping[str, str],
        output: int | IO[bytes],
        cwd: Path | None = None,
    ) -> None:
        """Starts argv with stdout and stderr sent to `output`. Raises OSError if it cannot start."""
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        try:
            self.popen = subprocess.Popen(
                argv,
                env=env,
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                process_group=self._guard.pid,
            )
        except BaseException:
            self._guard.communicate()
            raise

    def stop(self, grace: float = 0) -> None:
        """Ends the process and all it started: SIGTERM, up to `grace` seconds, then SIGKILL."""
        if self._guard.returncode is not None:
            return
        if grace and self.popen.poll() is None:
            self.popen.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.popen.wait(grace)
        self.kill()
        self.popen.wait()
        self._guard.communicate()

    def kill(self) -> None:
        """Sends SIGKILL to the process and all it started, and returns at once. Call `stop` later."""
        # Until the guard is reaped, its id names our group and no other.
        if self._guard.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._guard.pid, signal.SIGKILL)
        self.popen.kill()
