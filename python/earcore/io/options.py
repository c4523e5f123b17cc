"""The command line's reading options."""

import argparse
from typing import Any


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument_group("reading").add_argument("--unit")


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `read_scan`."""
    return {"unit": args.unit}
