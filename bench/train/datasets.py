"""The sets of training scans, made once and kept in a work folder."""

import pickle
import zlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
from bench.train.captures import Capture, clutter_scene, ear_window, head_scene
from bench.train.people import People

SCANS_PER_PERSON = 3


def ear_windows(people: People, count: int, bent_share: float, rng: np.random.Generator) -> list[Capture]:
    """SCANS_PER_PERSON scans in a row for each person. For half of them the last is of the other ear."""
    captures = []
    for _ in range(count):
        person = people.person(rng, bent_share)
        captures += [ear_window(people.subject(person, rng), rng) for _ in range(SCANS_PER_PERSON - 1)]
        other_ear = bool(rng.random() < 0.5)
        captures.append(ear_window(people.subject(people.other_ear(person, rng) if other_ear else person, rng), rng))
        captures[-1].other_ear = other_ear
    return captures


def scenes(people: People, count: int, rng: np.random.Generator) -> list[Capture]:
    def scene() -> Capture:
        if rng.random() < 0.3:
            return clutter_scene(rng)
        earless = rng.random() < 0.3
        return head_scene(people.whole_head(rng, earless), earless, rng)

    return [scene() for _ in range(count)]


def cached(path: Path, make: Callable[[], list[Capture]]) -> list[Capture]:
    if not path.exists():
        partial = path.with_suffix(".partial")
        with partial.open("wb") as file:
            pickle.dump(make(), file, protocol=5)
        partial.rename(path)
    with path.open("rb") as file:
        return pickle.load(file)


class Datasets:
    """Each set has a seed of its own, and none is a benchmark set's."""

    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work = data, work
        work.mkdir(parents=True, exist_ok=True)

    def _windows(self, name: str, count: int, bent_share: float) -> list[Capture]:
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        return cached(self.work / f"{name}.pickle", lambda: ear_windows(People(self.data), count, bent_share, rng))

    @cached_property
    def ears(self) -> list[Capture]:
        return self._windows("ears", 20000, 0.7)

    @cached_property
    def held_out(self) -> list[Capture]:
        """Unbent ears: the population in which strangers look most alike, and so the safe one to calibrate on."""
        return self._windows("held_out", 4000, 0)

    @cached_property
    def scenes(self) -> list[Capture]:
        return cached(self.work / "scenes.pickle", lambda: scenes(People(self.data), 4000, np.random.default_rng(1)))
