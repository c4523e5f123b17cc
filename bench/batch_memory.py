"""Peak memory of the commands on a small and a large batch. The scans are links to a folder's, used over and over.

python -m bench.batch_memory FOLDER_OF_PNG [--scans 200 20000]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from earcore import find_scans


def peak_mb(*words: object) -> float:
    command = [sys.executable, "-m", "earcore", *map(str, words), "--json"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise RuntimeError(f"failed: {command}")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scans", type=int, nargs="+", default=[200, 20_000])
    args = parser.parse_args()
    files = [scan.path.resolve() for scan in find_scans(args.folder)]

    for count in args.scans:
        with tempfile.TemporaryDirectory() as scratch:
            scans, gallery = Path(scratch, "scans"), Path(scratch, "people.eardb")
            for number, file in enumerate(islice(cycle(files), count)):
                person = scans / f"{number // len(files)}-{file.parent.name}"
                if not person.exists():
                    person.mkdir(parents=True)
                    (person / "camera.json").symlink_to(file.with_name("camera.json"))
                (person / file.name).symlink_to(file)
            print(f"{count:,} scans: enroll {peak_mb('enroll', gallery, scans):.0f} MB", end=", ", flush=True)
            print(f"identify {peak_mb('identify', gallery, scans):.0f} MB")


if __name__ == "__main__":
    main()
