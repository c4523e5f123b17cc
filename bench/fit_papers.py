"""Rebuild the bundled parts of the papers' detectors and methods from simulated scans of seed 1.

    python -m bench.fit_papers SETS --data DATA

Sets that SETS lacks are made first, which takes about 8 minutes of CPU; the fitting takes about 2.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from earcore.fitting import fit
from earcore.model import BUNDLED, Model

SEED = 1
_SMALL = ["--people", "150", "--probes", "300", "--strangers", "0"]
SETS = {
    "paper5": ["--strangers", "200"],
    "single": _SMALL,
    "hard": _SMALL,
    "phone": _SMALL,
    "blurred": _SMALL,
    "real": ["--probes", "200"],
    "mirror": [],
}
# The methods align ears to the bundled contour's mean ear, so it comes first.
STEPS = [(["contour", "histogram"], ["single", "mirror"]), (["sparse", "icp"], list(SETS))]


def labels_of(name: str, sets: Path, data: Path) -> Path:
    folder = sets / f"tune-{name}"
    if not (folder / "truth.csv").exists():
        words = [name, str(folder), "--seed", str(SEED), "--data", str(data), *SETS[name]]
        subprocess.run([sys.executable, "-m", "bench.simulator.make_scans", *words], check=True)
    return folder / "truth.csv"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--data", type=Path, required=True, help="the folder with ict_facekit.npz and real_ears.npz")
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    for parts, names in STEPS:
        model = fit([labels_of(name, args.sets, args.data) for name in names], parts, threads=args.threads)
        for part in parts:
            Model({part: model.part(part)}).save(BUNDLED / f"{part}.npz")
            print(f"wrote {BUNDLED / part}.npz")


if __name__ == "__main__":
    main()
