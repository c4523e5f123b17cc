"""The command line's reading options."""

import argparse
import re
from collections.abc import Callable
from typing import Any

from earcore.errors import InvalidInput
from earcore.io.axes import parse_axes
from earcore.io.raw import as_intrinsics
from earcore.io.text import parse_number
from earcore.io.units import unit_in_mm
from earcore.scan import Intrinsics


def _argument(convert: Callable[[str], Any]) -> Callable[[str], Any]:
    def converted(text: str) -> Any:
        try:
            return convert(text)
        except InvalidInput as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return converted


def _intrinsics(text: str) -> Intrinsics | str:
    values = [parse_number(cell, ".") for cell in re.split(r"[\s,;]+", text.strip())]
    return text if None in values else as_intrinsics([value or 0.0 for value in values])


def _axes(text: str) -> str:
    parse_axes(text)
    return text


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading scans").add_argument
    add("--unit", type=_argument(unit_in_mm), help="where a file states none: mm, cm, m, or one count, as in 0.25mm")
    image = parser.add_argument_group("reading images").add_mutually_exclusive_group().add_argument
    add("--axes", type=_argument(_axes), help="where x, y and z point as the camera sees them, as in right,up,towards")
    image("--intrinsics", type=_argument(_intrinsics), help="a depth camera: FX,FY,CX,CY, or a JSON or matrix file")
    image("--pixel-size", type=_argument(unit_in_mm), metavar="MM", help="a pixel of an orthographic height map")


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `read_scan` that were given."""
    options = {name: getattr(args, name) for name in ("unit", "intrinsics", "pixel_size", "axes")}
    return {name: value for name, value in options.items() if value is not None}
