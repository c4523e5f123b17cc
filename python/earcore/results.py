"""The answers that a comparison and a gallery give."""

from dataclasses import dataclass
from typing import NamedTuple

from earcore.ear import Side


@dataclass(frozen=True)
class Comparison:
    score: float
    """−log10 of the chance that another person's ear scores as high."""
    match: bool

    def __bool__(self) -> bool:
        """`if gallery.verify(...)` must not let everybody in."""
        return self.match


class Candidate(NamedTuple):
    name: str
    score: float


@dataclass(frozen=True)
class Identification:
    name: str | None
    """None for a stranger, and for an ear that two people match about equally."""
    candidates: list[Candidate]
    """Best first."""

    def __bool__(self) -> bool:
        return self.name is not None


@dataclass(frozen=True)
class Enrolment:
    name: str
    sides: tuple[Side | None, ...]
    """One for each usable ear in the scan."""
    added: int
    """How many of those ears were new to the gallery."""
    matches: Candidate | None
    """Somebody else, enrolled earlier, whose ear this one matches."""
