"""Prints the speed tables: earcore beside its peers, with the error beside each time.

    python -m bench.speed SETS [SECTION ...]

SETS holds the simulated sets that docs/speed.md lists. The peers come with `pip install '.[bench]'`.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# Otherwise glibc may return NumPy's temporaries to the system after each call, which triples some peers' times.
WARM_HEAP = dict.fromkeys(["MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_"], str(2**30))
# An installed package comes compiled, so a checkout must not be timed compiling itself.
KEEP_BYTECODE = {"PYTHONDONTWRITEBYTECODE": ""}
SECTIONS = {
    "kernels": ("speed_kernels", WARM_HEAP),
    "avx2": ("speed_kernels", {**WARM_HEAP, "EARCORE_SIMD": "avx2"}),
    "reading": ("speed_reading", WARM_HEAP),
    "answer": ("speed_answer", {}),
    "stages": ("speed_stages", {}),
    "sparse": ("speed_sparse", WARM_HEAP),
    "commands": ("speed_commands", KEEP_BYTECODE),
    "shortlist": ("speed_shortlist", {}),
    "gallery": ("speed_gallery", {}),
}


def run_section(name: str, sets: Path) -> bool:
    """In a process of its own, as libraries read their thread counts and SIMD levels when they load."""
    module, variables = SECTIONS[name]
    program = f"import pathlib, sys, bench.{module} as section; section.main(pathlib.Path(sys.argv[1]))"
    environment = {**os.environ, **ONE_THREAD, **variables}
    environment.pop("OPENBLAS_CORETYPE", None)  # It would hold the peers to an older CPU's kernels.
    done = subprocess.run(
        [sys.executable, "-c", program, sets.resolve()], cwd=Path(__file__).parents[1], env=environment
    )
    return done.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} (default: all)")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    if failed := [name for name in arguments.sections or SECTIONS if not run_section(name, arguments.sets)]:
        sys.exit(f"These sections did not finish: {', '.join(failed)}")


if __name__ == "__main__":
    main()
