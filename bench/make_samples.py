"""Rebuild the simulated scans that `earcore demo`, the docs and the tests use.

python -m bench.make_samples --data FOLDER_WITH_THE_HEAD_MODEL
"""

import argparse
import csv
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "python/earcore/data/samples"
SEED = 7
NAMES = {"00000": "alice", "00001": "bob", "00002": "carol", "00003": "dave"}
SCANS_KEPT = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder with ict_facekit.npz")
    data = parser.parse_args().data.resolve()

    with tempfile.TemporaryDirectory() as scratch:
        options = f"--seed {SEED} --people 3 --probes 3 --strangers 1".split()
        command = [sys.executable, "-m", "bench.simulator.make_scans", "paper5", scratch, "--data", str(data)]
        subprocess.run(command + options, cwd=ROOT, check=True)
        with open(Path(scratch, "truth.csv"), newline="") as file:
            rows = [row for row in csv.DictReader(file) if int(Path(row["file"]).stem) < SCANS_KEPT]
        shutil.rmtree(SAMPLES, ignore_errors=True)
        for row in rows:
            source = Path(scratch, row["file"])
            row["name"] = NAMES[row["name"]]
            row["file"] = f"{row['role']}/{row['name']}/{int(source.stem) + 1}.png"
            target = SAMPLES / row["file"]
            target.parent.mkdir(parents=True, exist_ok=True)
            Image.open(source).save(target, optimize=True)
            shutil.copy(source.with_name("camera.json"), target.parent)
    with open(SAMPLES / "truth.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
