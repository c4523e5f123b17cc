"""Processes for a long batch. Part of a scan's time is spent in Python, which threads cannot share."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from earcore.errors import EarcoreError

if TYPE_CHECKING:
    from concurrent.futures import Executor

_LEAST_SCANS_PER_WORKER = 32  # fewer would not repay starting it


@contextmanager
def worker_processes(threads: int, scans: int) -> Iterator["Executor | None"]:
    """None where threads are the better choice: only Linux forks safely, and any other start is slow."""
    workers = min(threads, scans // _LEAST_SCANS_PER_WORKER)
    if workers < 2 or sys.platform != "linux" or not os.access("/dev/shm", os.W_OK):  # a pool's locks live there
        yield None
        return

    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _follow_parent)
    try:
        yield pool
    except BrokenProcessPool as error:
        raise EarcoreError("a worker was killed, perhaps for lack of memory; try fewer --threads") from error
    pool.shutdown(cancel_futures=True)  # not after Ctrl-C, which must not wait for the workers


def _follow_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and ends when that does, even by a kill."""
    import multiprocessing
    import signal
    import threading

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
