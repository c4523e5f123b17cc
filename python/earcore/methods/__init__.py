"""The recognition methods, by name. Each is imported when first used."""

from collections.abc import Sequence
from functools import lru_cache
from importlib import import_module
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from earcore.arrays import Doubles, Indices
from earcore.ear import Ear
from earcore.errors import InvalidInput
from earcore.model import Model
from earcore.template import Template

METHODS = {"surface": "SurfaceMethod", "sparse": "SparseMethod", "icp": "IcpMethod"}
DEFAULT_METHOD = "surface"
FALSE_MATCH_RATE = 1e-4
STRANGER_RATE = 1e-3


class Enrolled(Protocol):
    """A gallery's templates at one moment, a row each. There is at least one."""

    @property
    def features(self) -> NDArray[Any]:
        """(rows, length), C-contiguous."""

    @property
    def people(self) -> Indices:
        """(rows,): a number for each row's person. The numbers may have gaps."""

    @property
    def person_count(self) -> int: ...

    def templates(self, rows: Sequence[int]) -> list[Template]: ...


class Ranking(NamedTuple):
    people: Indices
    """Best first."""
    scores: Doubles
    accepted: bool
    """Whether the first person may be named."""


class Searcher(Protocol):
    def search(self, probes: Sequence[Template], top: int, stranger_rate: float, threads: int) -> list[Ranking]:
        """For each probe the `top` best people, or all if there are fewer."""


class Method(Protocol):
    """Safe to share between threads, as are its searchers."""

    name: str
    detector: str
    """The detector to use unless told otherwise."""
    fingerprint: str
    capacity: int | None
    """The most templates that a gallery may hold."""

    def extract(self, ear: Ear) -> Template:
        """From an ear found by any detector."""

    def refresh(self, template: Template) -> Template:
        """The same surface, with this model's features."""

    def check_enrolment(self, template: Template) -> None:
        """Raises PoorScan, with the reason, for a template too poor to be of use."""

    def compare(self, probe: Template, references: Sequence[Template]) -> Doubles:
        """For each reference, −log10 of the chance that another person's ear scores as high."""

    def verify(self, probe: Template, references: Sequence[Template]) -> float:
        """One such score against all of one person's templates."""

    def searcher(self, enrolled: Enrolled) -> Searcher: ...


@lru_cache(maxsize=16)
def get_method(name: str, model: Model) -> Method:
    if name not in METHODS:
        raise InvalidInput(f"unknown method {name!r}; choose from {', '.join(METHODS)}")
    method: Method = getattr(import_module(f"{__name__}.{name}"), METHODS[name])(model)
    return method
