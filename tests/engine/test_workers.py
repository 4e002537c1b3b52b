"""A fork inherits the locks of every other thread, and nothing in it ever releases them."""

import contextlib
import ctypes
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sandbox_conformance.runs.workers import CAN_FORK, Workers


def end_slowly():
    """Gives this thread C code to run as it ends, as OpenSSL does. Returns the thread's folder in /proc."""
    libc, key = ctypes.CDLL(None), ctypes.c_uint()
    assert libc.pthread_key_create(ctypes.byref(key), libc.usleep) == 0
    assert libc.pthread_setspecific(key, ctypes.c_void_p(300_000)) == 0
    return Path(f"/proc/self/task/{threading.get_native_id()}")


@pytest.mark.skipif(not CAN_FORK, reason="workers are not forks here")
@pytest.mark.parametrize("is_joined", [True, False])
def test_no_worker_is_forked_beside_a_thread_that_is_ending(tmp_path, is_joined):
    helpers = ThreadPoolExecutor(thread_name_prefix="asyncio")
    thread = helpers.submit(end_slowly).result()
    helpers.shutdown(wait=is_joined)
    with contextlib.closing(Workers(tmp_path, None, None)):
        assert not thread.exists()
