"""The `earcore` program: `cli.main`, and what only a whole process may do."""

import gc
import os
import sys
import warnings
from typing import NoReturn

from earcore import cli
from earcore.commands import INTERRUPTED
from earcore.commands.text import complain


def program() -> NoReturn:
    # Before NumPy loads: its own threads would compete with ours, and ignore --threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    warnings.showwarning = lambda message, *_: complain(f"warning: {message}")
    try:
        # A short command would spend a fifth of its time looking for garbage among its imports.
        gc.disable()
        cli.command_in(sys.argv[1:])
        gc.freeze()
        gc.enable()
        sys.exit(cli.main(sys.argv[1:]))
    except KeyboardInterrupt:
        complain("interrupted")
        os._exit(INTERRUPTED)  # an ordinary exit would wait for the scans that other threads are working on


if __name__ == "__main__":
    program()
