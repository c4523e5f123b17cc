"""Add scans to a gallery, which is created if need be. Scans that are there already are passed over."""

import argparse
import os
from pathlib import Path

from earcore.commands import common
from earcore.commands.report import Report, widest
from earcore.commands.text import counted
from earcore.commands.workers import worker_processes
from earcore.errors import EarcoreError, GalleryError, InvalidInput, ReadError
from earcore.io import ScanFile, read_labels
from earcore.results import Enrolment

_UNNAMED = "whose scan is it? Give --name, or put it in a subfolder that has the person's name"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_gallery(parser)
    common.add_paths(parser).required = False  # nargs="*" would not let an option come before the paths
    names = parser.add_mutually_exclusive_group()
    names.add_argument("--name", help="whose scans they are (default: the subfolder's name, or a UND file's number)")
    names.add_argument("--labels", metavar="CSV", help="a list of files and names, in place of PATH")
    common.add_method(parser)
    parser.add_argument(
        "--no-duplicate-check", action="store_true", help="do not look for the same ear under another name"
    )
    common.add_scan_options(parser)
    common.add_hints(parser)


def run(args: argparse.Namespace) -> int:
    scans = _named_scans(args)
    refusals = [_refusal(scan) for scan in scans]
    named = [(scan.name or "", scan.path) for scan, refusal in zip(scans, refusals, strict=True) if refusal is None]
    with Report(scans, args.json, {"name": widest(name for name, _ in named), "ear": 11, "result": 0}) as report:
        if not named:  # nothing to create a gallery for
            list(report.successes(refusals))
            return report.status
        with (
            common.open_gallery(args, scans, args.method, create=True) as gallery,
            worker_processes(gallery.threads, len(named)) as pool,
        ):
            enrolments = gallery.enrolling(named, check_duplicates=not args.no_duplicate_check, executor=pool)
            added = known = 0
            duplicates = []
            try:
                for scan, enrolment in report.successes(refusal or next(enrolments) for refusal in refusals):
                    _report(report, scan, enrolment)
                    added, known = added + bool(enrolment.added), known + (not enrolment.added)
                    if match := enrolment.matches:
                        duplicates.append(f"  {scan.path}: enrolled as {enrolment.name}, matches {match.name}")
            except GalleryError as error:
                report.give_up(error)
            before = f" ({known:,} already there)" if known else ""
            people = counted(len(gallery), "person", "people")
            report.summarise(f"Enrolled {counted(added, 'scan')}{before}. {args.gallery} holds {people}.")
            if duplicates:
                report.summarise(f"Warning: {counted(len(duplicates), 'scan')} matched somebody else:", *duplicates)
    return report.status


def _named_scans(args: argparse.Namespace) -> list[ScanFile]:
    if bool(args.paths) == bool(args.labels):
        raise InvalidInput("give a gallery and then either the scans to enrol or --labels")
    if args.name == "":
        raise InvalidInput("--name is empty")
    if args.labels:
        return [ScanFile(Path(label.path), label.name) for label in read_labels(args.labels)]
    return [ScanFile(scan.path, args.name or scan.name) for scan in common.scans_in(args.paths)]


def _refusal(scan: ScanFile) -> EarcoreError | None:
    if not os.path.exists(scan.path):
        return ReadError("no such file or folder")
    return None if scan.name else InvalidInput(_UNNAMED)


def _report(report: Report, scan: ScanFile, enrolment: Enrolment) -> None:
    fields: dict[str, object] = {"name": enrolment.name, "sides": enrolment.sides, "added": enrolment.added}
    outcome = "enrolled" if enrolment.added else "already enrolled"
    if match := enrolment.matches:
        fields |= {"matches": match._asdict(), "warning": f"this ear already matches {match.name}"}
        outcome += f", but matches {match.name} (score {match.score:.1f})"
    report.row(scan, fields, (enrolment.name, ", ".join(side or "-" for side in enrolment.sides), outcome))
