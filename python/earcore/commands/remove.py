"""Erase people from a gallery. None of their bytes stay in the file."""

import argparse
import json

from earcore.commands import DONE, FAILED, PARTLY_DONE, common
from earcore.commands.text import complain, counted, plain
from earcore.gallery import Gallery


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_gallery(parser)
    parser.add_argument("names", nargs="+", metavar="NAME", help="a person to erase")
    common.add_json(parser)


def run(args: argparse.Namespace) -> int:
    removed = 0
    with Gallery(args.gallery, create=False) as gallery:
        for name in args.names:
            if name in gallery:
                count = gallery.remove(name)
                removed += 1
                text = f"Removed {plain(name)} ({counted(count, 'template')})."
                print(json.dumps({"name": name, "removed": count}) if args.json else text, flush=True)
            else:
                complain(f"{args.gallery}: nobody is enrolled as {name!r}")
                if args.json:
                    print(json.dumps({"name": name, "error": "not enrolled"}))
    return DONE if removed == len(args.names) else PARTLY_DONE if removed else FAILED
