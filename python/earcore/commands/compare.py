"""Say whether two scans show the same person. The exit status is 0 whether or not they do: read `match`."""

import argparse
import json
import math

from earcore.batch import attempt, map_in_order
from earcore.commands import DONE, common
from earcore.errors import EarcoreError
from earcore.io.options import reading_options
from earcore.pipeline import Pipeline, checked_rate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="a scan")
    parser.add_argument("b", metavar="B", help="another scan")
    common.add_false_match_rate(parser)
    common.add_method(parser)
    common.add_scan_options(parser)


def run(args: argparse.Namespace) -> int:
    rate = checked_rate("false-match rate", args.false_match_rate)
    pipeline = Pipeline.of(args.method, args.detector, args.model, reading_options(args))
    files, scans = (args.a, args.b), []
    results = map_in_order(lambda file: attempt(pipeline.templates, file), files, args.threads)
    for file, templates in zip(files, results, strict=True):
        if isinstance(templates, EarcoreError):
            if args.json:
                print(json.dumps({"file": file, "error": str(templates).removeprefix(f"{file}: ")}))
            raise templates
        scans.append(templates)

    result = pipeline.compare(scans[0], scans[1], rate)
    if args.json:
        print(json.dumps({"score": result.score, "match": result.match}))
    else:
        print(f"{'Match' if result.match else 'No match'}: score {result.score:.1f} ({-math.log10(rate):.1f} needed)")
    return DONE
