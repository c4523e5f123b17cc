"""People to train on: ears of the head model, bent into a wider population."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from bench.simulator.heads import Head, Population
from bench.simulator.scanner import LEFT_VIEW
from scipy.spatial import cKDTree

NEAR_EAR_MM = 85
OUTLINE_POINTS = 12
# (radians a millimetre, mm RMS an axis): a person's own folds, and what sets their two ears apart.
OWN_SHAPE = ((1 / 14, 1.3), (1 / 6, 0.8), (1 / 3, 0.3))
ASYMMETRY = ((1 / 20, 0.9), (1 / 7, 0.4), (1 / 3, 0.12))


@dataclass
class Subject:
    """A head, and the vertices that fix its ear's frame with their places in that frame."""

    head: Head
    anchors: np.ndarray
    anchor_places: np.ndarray


@dataclass(frozen=True)
class Warp:
    """A smooth bending of space about the pit, which fades away from the ear."""

    linear: np.ndarray
    frequencies: np.ndarray
    phases: np.ndarray
    amplitudes: np.ndarray

    @classmethod
    def random(
        cls, bands: tuple[tuple[float, float], ...], strain: float, gain: float, rng: np.random.Generator
    ) -> "Warp":
        waves = 12
        frequencies = np.hstack([rng.normal(0, frequency, (3, waves)) for frequency, _ in bands])
        amplitudes = np.vstack([rng.normal(0, gain * rms / np.sqrt(waves / 2), (waves, 3)) for _, rms in bands])
        linear = gain * strain * (rng.normal(0, 1, (3, 3)) + np.eye(3) * rng.normal(0.3, 1))
        phases = rng.uniform(0, 2 * np.pi, len(amplitudes))
        return cls(*(array.astype(np.float32) for array in (linear, frequencies, phases, amplitudes)))

    def __call__(self, head: Head) -> Head:
        offsets = (head.vertices - head.vertices[head.pit]).astype(np.float32)
        reach = np.linalg.norm(offsets - np.float32([12, 3, -9]), axis=1, keepdims=True)
        fade = np.clip((60 - reach) / 30, 0, 1) ** 2
        shift = offsets @ self.linear + np.cos(offsets @ self.frequencies + self.phases) @ self.amplitudes
        return replace(head, vertices=head.vertices + fade * shift)


@dataclass(frozen=True)
class Person:
    coefficients: np.ndarray
    warps: tuple[Warp, ...]


def rigid_fit(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """T_target_source, 4 × 4, by least squares."""
    u, _, vt = np.linalg.svd((target - target.mean(axis=0)).T @ (source - source.mean(axis=0)))
    transform = np.eye(4)
    transform[:3, :3] = u @ np.diag([1, 1, np.linalg.det(u @ vt)]) @ vt
    transform[:3, 3] = target.mean(axis=0) - transform[:3, :3] @ source.mean(axis=0)
    return transform


def moved(transform: np.ndarray, points: np.ndarray) -> np.ndarray:
    return points @ transform[:3, :3].T + transform[:3, 3]


def outline(pinna: np.ndarray) -> np.ndarray:
    """The pinna's farthest point in each of a ring of directions, given its points in the ear's frame."""
    angles = np.arange(OUTLINE_POINTS) * 2 * np.pi / OUTLINE_POINTS
    return pinna[(pinna[:, :2] @ [np.cos(angles), np.sin(angles)]).argmax(axis=0)]


def _near_ear(head: Head) -> tuple[Head, np.ndarray]:
    kept = np.linalg.norm(head.vertices - head.vertices[head.pit], axis=1) < NEAR_EAR_MM
    number = np.cumsum(kept) - 1
    triangles = number[head.triangles[kept[head.triangles].all(axis=1)]].astype(np.int32)
    return Head(head.vertices[kept].astype(np.float32), triangles, head.pinna[kept], number[head.pit], 0), kept


class People:
    def __init__(self, data: Path) -> None:
        self.population = Population(data)
        self._mean, kept = _near_ear(self.population.mean_head())
        refine = self.population.refine[np.flatnonzero(kept)]
        self._modes = np.stack([(refine @ mode).ravel() for mode in self.population.modes]).astype(np.float32)
        pinna = self._mean.vertices[self._mean.pinna] @ LEFT_VIEW.T
        self._mean_pinna = pinna - (pinna.min(axis=0) + pinna.max(axis=0)) / 2
        from_pinna = cKDTree(self._mean.vertices[self._mean.pinna]).query(self._mean.vertices)[0].astype(np.float32)
        self._own_share = np.clip((28 - from_pinna[:, None]) / 22, 0, 1)
        self._collar = (from_pinna > 4) & (from_pinna < 20)

    def person(self, rng: np.random.Generator, bent_share: float) -> Person:
        bent = rng.random() < bent_share
        warps = (Warp.random(OWN_SHAPE, 0.04, rng.uniform(0.4, 1.2), rng),) if bent else ()
        return Person(rng.standard_normal(len(self._modes), dtype=np.float32), warps)

    def other_ear(self, person: Person, rng: np.random.Generator) -> Person:
        return replace(person, warps=(*person.warps, Warp.random(ASYMMETRY, 0.02, rng.uniform(0.4, 1.4), rng)))

    def subject(self, person: Person, rng: np.random.Generator) -> Subject:
        """The person's ear, on skin that differs from call to call so that it tells nothing."""
        other = 0.8 * rng.standard_normal(len(self._modes), dtype=np.float32)
        own, skin = self._mean.vertices + (np.stack([person.coefficients, other]) @ self._modes).reshape(2, -1, 3)
        vertices = self._own_share * own + (1 - self._own_share) * (skin + (own - skin)[self._collar].mean(axis=0))
        subject = Subject(replace(self._mean, vertices=vertices), np.flatnonzero(self._mean.pinna), self._mean_pinna)
        for warp in person.warps:
            subject = replace(subject, head=warp(subject.head))
        return subject

    def whole_head(self, rng: np.random.Generator, earless: bool) -> Subject:
        head = self.population.sample(rng)
        if earless:
            head.vertices = self.population.earless(head.vertices)
        else:
            head = Warp.random(OWN_SHAPE, 0.04, rng.uniform(0, 1.2), rng)(head)
        return Subject(head, np.flatnonzero(head.pinna), self._mean_pinna)
