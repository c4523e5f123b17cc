"""Measure accuracy on labelled scans: rank-k, EER, open-set and detection figures, with intervals."""

import argparse
import json
import sys
from pathlib import Path

from earcore.commands import DONE, PARTLY_DONE, common
from earcore.commands.text import plain
from earcore.detectors import DETECTORS
from earcore.evaluation import evaluate
from earcore.evaluation.files import prepare_folder
from earcore.evaluation.protocols import PROTOCOLS
from earcore.io.options import reading_options
from earcore.methods import DEFAULT_METHOD, METHODS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scans", metavar="FOLDER", help="a folder of scans, or a CSV of files and names")
    parser.add_argument("probes", nargs="?", metavar="PROBES", help="the probes, if FOLDER is the gallery")
    for option, choices, meaning in (
        ("--protocol", PROTOCOLS, "how scans are split (default: given if the scans have roles, else single)"),
        ("--method", METHODS, f"the methods to set side by side (default: {DEFAULT_METHOD})"),
        ("--score-detectors", DETECTORS, "more detectors to score against the labelled pits and boxes"),
    ):
        explained = f"{meaning}; one or more of {', '.join(choices)}"
        parser.add_argument(option, nargs="+", action="extend", choices=choices, metavar="NAME", help=explained)
    parser.add_argument("--seed", type=int, default=0, help="of the splits and the intervals (default: %(default)s)")
    parser.add_argument("--repeats", type=int, default=1, metavar="N", help="pool N random splits")
    parser.add_argument("--no-pairs", action="store_true", help="leave out the verification figures, to save time")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="write the report, JSON and score files here")
    common.add_scan_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.output:
        prepare_folder(args.output)
    evaluation = evaluate(
        args.scans,
        args.probes,
        protocol=args.protocol,
        method=args.method,
        detector=args.detector,
        score_detectors=args.score_detectors,
        seed=args.seed,
        repeats=args.repeats,
        pairs=not args.no_pairs,
        model=args.model,
        reading=reading_options(args),
        threads=args.threads,
        progress=sys.stderr.isatty(),
    )
    print(json.dumps(evaluation.to_dict()) if args.json else evaluation, flush=True)
    if args.output:
        evaluation.save(args.output)
        print(plain(f"The report is {args.output / 'report.html'}"), file=sys.stderr)
    return PARTLY_DONE if evaluation.unreadable else DONE
