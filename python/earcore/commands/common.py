"""The options that commands share."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from earcore.detectors import DETECTORS
from earcore.ear import Hint
from earcore.errors import InvalidInput
from earcore.io import ScanFile, find_scans
from earcore.io.options import add_reading_arguments, reading_options
from earcore.methods import DEFAULT_METHOD, FALSE_MATCH_RATE, METHODS
from earcore.pipeline import checked_hint
from earcore.threads import thread_count

if TYPE_CHECKING:
    from earcore.gallery import Gallery


def add_gallery(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gallery", metavar="GALLERY", help="the gallery file, such as people.eardb")


def add_paths(parser: argparse.ArgumentParser) -> argparse.Action:
    return parser.add_argument("paths", nargs="+", metavar="PATH", help="a scan, or a folder to search")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one line of JSON for each result")


def add_method(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", choices=METHODS, help=f"how ears are compared (default: {DEFAULT_METHOD})")


def add_false_match_rate(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--false-match-rate",
        type=float,
        default=FALSE_MATCH_RATE,
        metavar="RATE",
        help="the share of other people's ears that may match (default: %(default)s)",
    )


def add_scan_options(parser: argparse.ArgumentParser) -> None:
    """--json, --threads, --detector, --model and the reading options."""
    add_json(parser)
    parser.add_argument("--threads", type=int, metavar="N", help="the cores to use (default: all)")
    parser.add_argument("--detector", choices=DETECTORS, help="how the ear is found (default: the method's own)")
    parser.add_argument("--model", metavar="FILE", help="a model from `earcore fit`, in place of the bundled one")
    add_reading_arguments(parser)


def add_hints(parser: argparse.ArgumentParser) -> None:
    known = parser.add_argument_group("what you know already")
    known.add_argument("--side", choices=["left", "right"], help="the subject's side")
    known.add_argument("--pit", type=_numbers, metavar="X,Y", help="the ear pit, in pixels, for a single scan")
    known.add_argument("--box", type=_numbers, metavar="L,T,R,B", help="a box round the ear, for a single scan")


def _numbers(text: str) -> list[float]:
    try:
        return [float(word) for word in text.strip("()[]").replace(",", " ").split()]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not numbers with commas between them") from None


def hint_for(args: argparse.Namespace, scans: Sequence[ScanFile]) -> Hint:
    if len(scans) > 1 and (args.pit or args.box):
        raise InvalidInput(f"--pit and --box describe one scan, but {len(scans)} were given")
    return checked_hint(args.pit, args.box, args.side)


def scans_in(paths: Sequence[str]) -> list[ScanFile]:
    scans = find_scans(paths)
    if not scans:
        raise InvalidInput(f"no scans in {', '.join(paths)}")
    return scans


def open_gallery(
    args: argparse.Namespace, scans: Sequence[ScanFile], method: str | None = None, create: bool = False
) -> "Gallery":
    from earcore.gallery import Gallery

    hint, reading = hint_for(args, scans), reading_options(args)
    gallery = Gallery(
        args.gallery,
        method,
        args.detector,
        args.model,
        create=create,
        reading=reading,
        threads=threads_for(args, scans),
    )
    gallery.pipeline = replace(gallery.pipeline, hint=hint)
    return gallery


def threads_for(args: argparse.Namespace, scans: Sequence[ScanFile]) -> int:
    return min(thread_count(args.threads), len(scans))
