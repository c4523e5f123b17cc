"""The `earcore` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from earcore.commands import FAILED
from earcore.commands.text import complain
from earcore.errors import EarcoreError

COMMANDS = {
    "demo": "enrol and identify a few bundled simulated scans",
    "info": "say what was read from a file, in which units and axes",
    "detect": "find the ear in each scan",
    "enroll": "add scans to a gallery, which is created if need be",
    "identify": "say who is in each scan",
    "verify": "say whether each scan shows a named person",
    "compare": "say whether two scans show the same person",
    "list": "show who is in a gallery",
    "remove": "erase people from a gallery",
    "evaluate": "measure accuracy on a folder of labelled scans",
    "fit": "fit or recalibrate a model on your own scans",
}


def main(words: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run(list(sys.argv[1:] if words is None else words))
    except EarcoreError as error:
        complain(str(error))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    return FAILED


def command_in(words: Sequence[str]) -> ModuleType | None:
    return import_module(f"earcore.commands.{words[0]}") if words and words[0] in COMMANDS else None


def _run(words: list[str]) -> int:
    if command := command_in(words):
        parser = argparse.ArgumentParser(f"earcore {words[0]}", description=command.__doc__)
        command.add_arguments(parser)
        status: int = command.run(parser.parse_args(words[1:]))
        sys.stdout.flush()
        return status

    parser = argparse.ArgumentParser("earcore", description="Find an ear in a 3D scan and say whose it is.")
    parser.add_argument("--version", action="store_true", help="show the version and the SIMD level in use")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    if parser.parse_args(words).version:
        import earcore._core

        print(f"earcore {earcore.__version__} ({earcore._core.level})")
        return 0
    parser.print_help(sys.stderr)
    return FAILED
