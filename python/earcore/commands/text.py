"""Users' text on a terminal."""

import re
import sys
import unicodedata

# Control characters, line separators, overrides of the writing direction, and bytes that were not text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """A name or path as text that a terminal will show and not obey."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def padded(text: str, columns: int) -> str:
    return text + " " * (columns - width(text))


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def complain(message: str) -> None:
    print(f"earcore: {plain(message)}", file=sys.stderr, flush=True)
