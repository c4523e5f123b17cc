"""Fit a model to your own labelled scans. Use it with --model."""

import argparse
import json
import os
from pathlib import Path

from earcore.commands import common
from earcore.commands.report import Report
from earcore.commands.text import counted
from earcore.errors import InvalidInput, ReadError
from earcore.fitting import PARTS, Fitting
from earcore.io import ScanFile
from earcore.io.options import reading_options
from earcore.model import Model
from earcore.pipeline import Pipeline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    needs = "; ".join(f"{part} needs {', '.join(recipe.columns)}" for part, recipe in PARTS.items())
    usual = ", ".join(part for part, recipe in PARTS.items() if recipe.by_default)
    parser.add_argument("labels", nargs="+", metavar="CSV", help=f"a list of files with their labels: {needs}")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FILE", help="the model file to write")
    parser.add_argument(
        "--part",
        action="append",
        choices=PARTS,
        help=f"a part to fit; may be repeated (default: {usual}, as far as the labels allow)",
    )
    common.add_scan_options(parser)


def run(args: argparse.Namespace) -> int:
    _check_output(args.output)
    fitting = Fitting(args.labels, args.part, Pipeline.of(None, args.detector, args.model, reading_options(args)))
    with Report([ScanFile(row.path, row.name) for row in fitting.scans], args.json, {"used for": 0}) as report:
        for scan, parts in report.successes(fitting.examples(args.threads)):
            report.row(scan, {"parts": parts}, [", ".join(parts)])
        fitting.model().save(args.output)
        scans = {part: len(kept) for part, kept in fitting.kept.items()}
        if args.json:
            print(json.dumps({"model": str(args.output), "scans": scans}))
        fitted = ", ".join(f"{part} on {counted(count, 'scan')}" for part, count in scans.items())
        report.summarise(f"Fitted {fitted}. Use it with --model {args.output}")
    return report.status


def _check_output(path: Path) -> None:
    """Before the work, and so that a slip cannot put a model in place of a scan or the labels."""
    if path.exists():
        try:
            Model.load(path)
        except ReadError:
            raise InvalidInput(f"{path}: exists and is not a model; remove it or give another name") from None
    elif not os.access(path.parent, os.W_OK):
        raise InvalidInput(f"{path}: its folder does not exist or cannot be written to")
