"""What PLY and PCD share: a header of words, then records."""

import re

from earcore.errors import InvalidInput
from earcore.io.limits import MAX_HEADER_BYTES


def split_header(data: bytes, last_line: bytes, kind: str) -> tuple[list[list[str]], int]:
    """The header's lines as words, and the offset of the data. `last_line` is a pattern."""
    start = data[:MAX_HEADER_BYTES]
    # Binary data may begin with a line feed, so the header ends as its first line does.
    first_ending = re.search(rb"\r\n?|\n", start)
    ending = rb"\r" if first_ending and first_ending[0] == b"\r" else rb"\r*\n"
    last = re.search(rb"[\r\n][ \t]{0,16}" + last_line + rb"[ \t]*" + ending, start)
    if last is None:
        raise InvalidInput(f"it is not a {kind} file, or its header is cut short")
    lines = start[: last.end()].decode("utf-8-sig", "replace").splitlines()
    return [words for line in lines if (words := line.split())], last.end()


def whole_number(word: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", word):
        raise InvalidInput(f"its header has {word[:24]!r} where a count should be")
    return int(word)


def check_ended(data: bytes, offset: int, padding: bytes) -> None:
    """Data that goes on means that the header's counts or types are wrong."""
    if data[offset:].strip(padding):
        raise InvalidInput("there is more data than its header states")
