"""Show who is in a gallery, and how many ears each has enrolled."""

import argparse
import json
import sys

from earcore.commands import DONE, common
from earcore.commands.report import Table, widest
from earcore.commands.text import counted
from earcore.gallery import Gallery


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_gallery(parser)
    parser.add_argument("--check", action="store_true", help="first read the whole file, to look for damage")
    common.add_json(parser)


def run(args: argparse.Namespace) -> int:
    with Gallery(args.gallery, create=False) as gallery:
        if args.check:
            gallery.check()
        people = gallery.people()
    table = Table({"name": 0 if args.json else widest(people), "templates": 0})
    for name, count in people.items():
        print(json.dumps({"name": name, "templates": count}) if args.json else table.line(name, str(count)))
    sys.stdout.flush()
    totals = f"{counted(len(people), 'person', 'people')}, {counted(sum(people.values()), 'template')}"
    print(f"{totals}; method {gallery.method}.", file=sys.stderr)
    return DONE
