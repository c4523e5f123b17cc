"""Say whether each scan shows a named person. The exit status is 0 whether or not it does: read `match`."""

import argparse
from functools import partial

from earcore.batch import attempt, map_in_order
from earcore.commands import common
from earcore.commands.report import Report
from earcore.pipeline import checked_rate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_gallery(parser)
    parser.add_argument("name", metavar="NAME", help="who the scans are said to show")
    common.add_paths(parser)
    common.add_false_match_rate(parser)
    common.add_scan_options(parser)
    common.add_hints(parser)


def run(args: argparse.Namespace) -> int:
    scans = common.scans_in(args.paths)
    rate = checked_rate("false-match rate", args.false_match_rate)
    with common.open_gallery(args, scans) as gallery, Report(scans, args.json, {"score": 6, "match": 0}) as report:
        gallery.templates(args.name)  # an unknown name fails once, and not for each scan
        verify = partial(attempt, partial(gallery.verify, args.name, false_match_rate=rate))
        for scan, result in report.successes(map_in_order(verify, (scan.path for scan in scans), gallery.threads)):
            fields = {"name": args.name, "score": result.score, "match": result.match}
            report.row(scan, fields, (f"{result.score:.1f}", "yes" if result.match else "no"))
    return report.status
