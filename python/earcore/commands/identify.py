"""Say who is in each scan, or that it is a stranger."""

import argparse

from earcore.commands import common
from earcore.commands.report import Report
from earcore.commands.text import complain
from earcore.commands.workers import worker_processes
from earcore.gallery.gallery import TOP
from earcore.methods import STRANGER_RATE
from earcore.results import Identification

COLUMNS = {"person": 16, "candidates, with scores": 0}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_gallery(parser)
    common.add_paths(parser)
    parser.add_argument("--top", type=int, default=TOP, metavar="N", help="candidates to show (default: %(default)s)")
    parser.add_argument(
        "--stranger-rate",
        type=float,
        default=STRANGER_RATE,
        metavar="RATE",
        help="the share of strangers who may be given a name (default: %(default)s)",
    )
    common.add_scan_options(parser)
    common.add_hints(parser)


def run(args: argparse.Namespace) -> int:
    scans = common.scans_in(args.paths)
    with (
        common.open_gallery(args, scans) as gallery,
        worker_processes(gallery.threads, len(scans)) as pool,
        Report(scans, args.json, COLUMNS) as report,
    ):
        if len(gallery) == 0:
            complain(f"{args.gallery}: nobody is enrolled, so everybody is a stranger")
        paths = (scan.path for scan in scans)
        results = gallery.identify_many(paths, args.top, stranger_rate=args.stranger_rate, executor=pool)
        for scan, result in report.successes(results):
            report.row(scan, fields(result), cells(result))
    return report.status


def fields(result: Identification) -> dict[str, object]:
    return {"name": result.name, "candidates": [candidate._asdict() for candidate in result.candidates]}


def cells(result: Identification) -> tuple[str, str]:
    return result.name or "(unknown)", ", ".join(f"{name} {score:.1f}" for name, score in result.candidates)
