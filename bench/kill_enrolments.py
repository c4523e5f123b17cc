"""Kill enrolments at random moments, and check after each that the gallery is whole and lost nothing it reported.

python -m bench.kill_enrolments [--kills 200]
"""

import argparse
import os
import random
import signal
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NoReturn

import numpy as np

import earcore
from earcore.commands.demo import SAMPLES

LONGEST_LIFE_S = 0.04
KILLS_PER_GALLERY = 10


def kill_enrolments(folder: Path, template: Callable[[int], earcore.Template], kills: int) -> dict[str, int]:
    """`template(n)` is person n's. Writers are forked from this process, so that their whole life is spent writing."""
    moments = random.Random(0)
    totals = {"kills": kills, "reported": 0, "inside a transaction": 0}
    for kill in range(kills):
        path = folder / f"{kill // KILLS_PER_GALLERY}.eardb"
        if kill % KILLS_PER_GALLERY == 0:
            reported: set[int] = set()
        reader, writer = os.pipe()
        child = os.fork()
        if child == 0:
            _enrol_for_ever(path, template, len(reported), writer)
        os.close(writer)
        time.sleep(moments.uniform(0, LONGEST_LIFE_S))
        os.kill(child, signal.SIGKILL)
        if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) != -signal.SIGKILL:
            raise AssertionError("a writer failed by itself")
        with os.fdopen(reader) as lines:
            new = set(map(int, lines))
        reported |= new
        totals["reported"] += len(new)
        totals["inside a transaction"] += Path(f"{path}-journal").exists()
        if reported or path.exists():
            with earcore.Gallery(path, create=False) as gallery:
                gallery.check()
                if lost := [n for n in reported if gallery.templates(str(n)) != [template(n)]]:
                    raise AssertionError(f"lost or changed: {lost}")
    return totals


def _enrol_for_ever(path: Path, template: Callable[[int], earcore.Template], first: int, pipe: int) -> NoReturn:
    try:
        gallery = earcore.Gallery(path, template(first).method)
        for person in count(first):
            gallery.enroll(str(person), template(person), check_duplicates=False)
            os.write(pipe, b"%d\n" % person)
    finally:
        os._exit(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    kills = parser.parse_args().kills
    sample = earcore.extract(SAMPLES / "gallery/alice/1.png")

    def shifted_copy(person: int) -> earcore.Template:
        return replace(sample, surface=replace(sample.surface, cells=np.roll(sample.surface.cells, person)))

    with tempfile.TemporaryDirectory(dir=".") as folder:  # /tmp may be in memory
        print(kill_enrolments(Path(folder), shifted_copy, kills), "and nothing lost")


if __name__ == "__main__":
    main()
