"""How many threads a call may use."""

import os

from earcore.errors import InvalidInput


def thread_count(threads: int | None) -> int:
    """`threads`, or for None the number of cores that this process may run on."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if threads < 1:
        raise InvalidInput(f"threads must be at least 1, not {threads}")
    return threads
