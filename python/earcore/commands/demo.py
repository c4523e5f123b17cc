"""Enrol three simulated people, name them in new scans, turn a stranger away, and save a picture of the stages."""

import argparse
import json
import sys
from pathlib import Path

from earcore.commands import DONE, common
from earcore.commands.identify import COLUMNS, cells, fields
from earcore.commands.outputs import output_files, save_picture
from earcore.commands.report import Table, widest
from earcore.commands.text import plain
from earcore.gallery import Gallery
from earcore.io import find_scans
from earcore.model import BUNDLED

SAMPLES = BUNDLED / "samples"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--draw", type=Path, default="earcore-demo.png", metavar="OUT", help="the picture (default: %(default)s)"
    )
    common.add_method(parser)
    common.add_json(parser)


def run(args: argparse.Namespace) -> int:
    enrolled = find_scans(SAMPLES / "gallery")
    visitors = [scan.path for scan in find_scans([SAMPLES / "probes", SAMPLES / "strangers"])]
    picture = output_files(args.draw, visitors[:1], ".png")[visitors[0]][0]
    story = sys.stderr if args.json else sys.stdout

    with Gallery(method=args.method) as gallery:
        for scan in enrolled:
            gallery.enroll(scan.path.parent.name, scan.path)
        print(f"Enrolled {', '.join(gallery)} from {len(enrolled)} simulated scans. Now four new scans:\n", file=story)
        labels = [path.relative_to(SAMPLES).as_posix() for path in visitors]
        table = Table({"file": widest(labels), **COLUMNS})
        for path, label in zip(visitors, labels, strict=True):
            result = gallery.identify(path)
            print(json.dumps({"file": str(path), **fields(result)}) if args.json else table.line(label, *cells(result)))
        print("\nA score of s means that 1 in 10^s other people would match as well.", file=story)
        save_picture(gallery.pipeline.ears(visitors[0], keep_stages=True)[0], picture)
    print(f"The stages of finding the first ear are drawn in {plain(str(picture))}.", file=story)
    print(f"The scans are in {plain(str(SAMPLES))}.", file=story)
    return DONE
