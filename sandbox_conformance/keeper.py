"""The parent of one program. It ends the program and all its descendants when its own stdin closes.

processes.py runs this file as a script, once for each start of a controller, so it imports little.
It reads one request from stdin, and tells what happens on stdout, a line for each:

    started PID | failed ERRNO    the first line
    exited CODE                   the program has ended
    empty CODE                    so has the last of its descendants, with that code

On Linux it adopts the orphans among those, so none can leave, whatever its group or session. It signals only
its own children that it has not yet reaped, whose ids can name no other process, and last its own group.
"""

import contextlib
import ctypes
import errno
import marshal
import os
import select
import signal
import sys

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    argv, env, cwd, niceness = marshal.load(sys.stdin.buffer)
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    child_ended, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    # A script that signals its own group must not end us.
    signal.pthread_sigmask(signal.SIG_SETMASK, signal.valid_signals() - {signal.SIGCHLD})

    failure, complain = os.pipe()
    if (program := os.fork()) == 0:
        try:
            _become(argv, env, cwd, niceness)
        except BaseException as error:
            os.write(complain, b"%d" % (getattr(error, "errno", None) or errno.EINVAL))
        finally:
            os._exit(127)
    try:
        os.close(complain)
        os.close(2)  # so that the program's output ends when the program does
        why = os.read(failure, 16)
        _tell(f"failed {why.decode()}\n" if why else f"started {program}\n")
        _watch(program, child_ended)
    finally:
        try:
            _end_all(program)
        finally:
            os.killpg(os.getpid(), signal.SIGKILL)


def _become(argv: list[bytes], env: dict[bytes, bytes], cwd: bytes, niceness: int) -> None:
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # in case we are killed along with the suite
    signal.set_wakeup_fd(-1)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    os.chdir(cwd)
    if niceness:
        os.nice(niceness)
    os.execvpe(argv[0], argv, env)


def _watch(program: int | None, child_ended: int) -> None:
    """Reaps children and reports their exits, until stdin has a byte or closes."""
    while 0 not in select.select([0, child_ended], [], [])[0]:
        os.read(child_ended, 4096)
        news, code = "", None
        try:
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                code = os.waitstatus_to_exitcode(child[1])
                if child[0] == program:
                    news, program = f"exited {code}\n", None
        except ChildProcessError:
            news += "" if code is None else f"empty {code}\n"
        _tell(news)


def _end_all(program: int) -> None:
    """Kills the program and every descendant that the keeper adopts."""
    # Parents go first, so no script can start its program again. Their children then fall to us.
    _end_child(program)
    while sum(map(_end_child, _children())):
        pass


def _end_child(pid: int) -> bool:
    """Kills and reaps one child.

    Returns False, with no signal sent, unless it is ours and we may signal it.
    """
    try:
        if not os.waitpid(pid, os.WNOHANG)[0]:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
    except (ChildProcessError, PermissionError):
        return False
    return True


def _children() -> list[int]:
    """The ids of the keeper's children, on Linux."""
    # Not every kernel lists them, so this asks after each process.
    children = []
    if sys.platform == "linux":
        with contextlib.suppress(ChildProcessError):
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)  # mostly there are none
            for pid in map(int, filter(str.isdecimal, os.listdir("/proc"))):  # noqa: PTH208 (a slow import)
                with contextlib.suppress(ChildProcessError):
                    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
                    children.append(pid)
    return children


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def _tell(news: str) -> None:
    os.write(1, news.encode())


if __name__ == "__main__":
    main()
