"""Say what was read from each file, in which unit and axes, and how each was known."""

import argparse
import json
from typing import Any

import numpy as np

from earcore.commands import DONE, FAILED, PARTLY_DONE, common
from earcore.commands.text import complain, plain
from earcore.errors import EarcoreError
from earcore.io import read_scan
from earcore.io.options import add_reading_arguments, reading_options
from earcore.io.sample import take_sample
from earcore.scan import Scan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_paths(parser)
    common.add_json(parser)
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    scans, failures = common.scans_in(args.paths), 0
    for path, name in scans:
        try:
            facts = {"name": name} | _facts(read_scan(path, **reading_options(args)))
        except EarcoreError as error:
            failures += 1
            if args.json:
                print(json.dumps({"file": str(path), "error": str(error)}))
            else:
                complain(str(error))
            continue
        if args.json:
            print(json.dumps({"file": str(path)} | facts))
            continue
        print(plain(str(path)))
        for key, value in facts.items():
            if value is not None:
                print(f"  {key.replace('_', ' '):<12}{plain(_shown(key, value))}")
    return DONE if failures == 0 else FAILED if failures == len(scans) else PARTLY_DONE


def _facts(scan: Scan) -> dict[str, Any]:
    points = scan.points[np.isfinite(scan.points[..., 2])]
    facts: dict[str, Any] = {
        **scan.reading,
        "pixels": scan.points.shape[1::-1] if scan.organised else None,
        "points": len(points),
        "triangles": None if scan.triangles is None else len(scan.triangles),
    }
    if len(points):
        facts["spacing_mm"] = round(take_sample(scan.points).spacing, 2)
        for axis, values in zip("xyz", points.T, strict=True):
            facts[f"{axis}_mm"] = [round(float(end), 1) for end in (values.min(), values.max())]
    return facts


def _shown(key: str, value: Any) -> str:
    if isinstance(value, list | tuple):
        return (" × " if key == "pixels" else " to ").join(map(str, value))
    return f"{value:,}" if isinstance(value, int) else str(value)
