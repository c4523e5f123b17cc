"""The tables of docs/accuracy.md, from the installed `earcore`.

    python -m bench.accuracy SETS [default] [scores] [papers] [large] [heads] [--data DATA]

SETS holds a folder for each benchmark set. With --data, those that are missing are made.
"""

import argparse
import csv
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from bench.real_heads import head_figures
from bench.simulator import score

import earcore
from earcore.methods.surface.calibration import Calibration
from earcore.methods.surface.judge import Judge
from earcore.methods.surface.recalibration import impostor_pairs
from earcore.model import DEFAULT_MODEL

DEFAULT_SETS = ("single", "hard", "phone", "real", "mirror", "turned", "paper5", "blurred")
RECIPES = {
    "paper5": ["paper5", "--strangers", "400"],
    "large": ["single", "--people", "10000", "--probes", "1000", "--strangers", "3000"],
}
IDENTIFICATION = ("rank1", "fnir_at_fpir_1", "named_right", "named_wrong", "strangers_named")
DETECTION = ("pit_found", "box_found", "box_covered", "box_outside")


class Sets:
    def __init__(self, root: Path, data: Path | None) -> None:
        self.root, self.data = root.resolve(), data

    def __getitem__(self, name: str) -> tuple[Path, list[score.Row]]:
        folder = self.root / name
        if self.data and not folder.exists():
            kind, *options = RECIPES.get(name, [name])
            maker = [sys.executable, "-m", "bench.simulator.make_scans", kind, folder, "--data", self.data, *options]
            subprocess.run(maker, check=True, stdout=sys.stderr)
        with (folder / "truth.csv").open(newline="") as file:
            return folder, list(csv.DictReader(file))


def print_table(columns: Iterable[str], rows: Iterable[tuple[str, dict[str, float]]]) -> None:
    columns = list(columns)
    print("\n| Set | " + " | ".join(f"`{column}`" for column in columns) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for name, figures in rows:
        print(f"| `{name}` | " + " | ".join(str(figures.get(column, "")) for column in columns) + " |", flush=True)


def default(sets: Sets) -> None:
    rows = ((name, score.detection(*sets[name], []) | score.identification(*sets[name], [])) for name in DEFAULT_SETS)
    print_table(DETECTION[:2] + IDENTIFICATION, rows)
    print_table(["false_ears"], [("earless", score.detection(*sets["earless"], []))])


def tail_ratios(folder: Path, rows: list[score.Row]) -> dict[str, float]:
    """The share of pairs of different people who score s or more, as a multiple of the promised 10^−s."""
    extracted = earcore.extract_many([folder / row["file"] for row in rows])
    found = [(t, row["name"]) for t, row in zip(extracted, rows, strict=True) if isinstance(t, earcore.Template)]
    templates, names = zip(*found, strict=True)
    pairs, weights = impostor_pairs(templates, np.unique(names, return_inverse=True)[1], fully_judged=5000)
    scores = Calibration(DEFAULT_MODEL.part("calibration")).scores(Judge(DEFAULT_MODEL).weigh(pairs))
    return {f"s = {s}": round(np.average(scores >= s, weights=weights) * 10**s, 2) for s in (2, 3, 4)}


def scores(sets: Sets) -> None:
    print_table(["s = 2", "s = 3", "s = 4"], ((name, tail_ratios(*sets[name])) for name in DEFAULT_SETS))


def papers(sets: Sets) -> None:
    detectors = (
        (f"paper5` by `{d}", score.detection(*sets["paper5"], ["--detector", d])) for d in ("pit", "histogram")
    )
    print_table(DETECTION, detectors)
    names = "paper5", "paper7", "paper10"
    print_table(IDENTIFICATION, ((name, score.identification(*sets[name], ["--method", "sparse"])) for name in names))


def large(sets: Sets) -> None:
    print_table(IDENTIFICATION, [("large", score.identification(*sets["large"], []))])


def heads(sets: Sets) -> None:
    if sets.data is None:
        raise SystemExit("the real heads need --data")
    print_table(["found", "lowest own score", "highest other score"], head_figures(sets.data / "heads"))


def main() -> None:
    sections = {section.__name__: section for section in (default, scores, papers, large, heads)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path)
    parser.add_argument("sections", nargs="*", choices=[[], *sections])
    parser.add_argument("--data", type=Path, help="the folder with ict_facekit.npz and real_ears.npz")
    args = parser.parse_args()
    for name in args.sections or sections:
        sections[name](Sets(args.sets, args.data))


if __name__ == "__main__":
    main()
