"""Each kernel beside its peers, on one core, at a tenth, one and ten times the usual size."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bench import speed_peers as peers
from bench.speed_common import DATA, LEAST_SPEEDUP, SCALES, Scans, best_times, milliseconds, print_table, speedup
from tests.reference import kernels as reference

from earcore import kernels

J2_FEATURES = DATA / "und_j2_features.npz"


class Entrant(NamedTuple):
    name: str
    job: Callable[[], np.ndarray]
    error: Callable[[np.ndarray], str]


class Race(NamedTuple):
    title: str
    usual_target: float | None
    ours: Entrant
    peers: list[Entrant]
    calls: int = 1


def pit_sampling(scans: Scans, scale: float) -> Iterator[Race]:
    depth = scans.grid(scale)[..., 2].copy()
    expected = set(map(tuple, reference.pit_candidates(depth, kernels.pit_pattern())))

    def error(found: np.ndarray) -> str:
        return f"{len(expected ^ set(map(tuple, found)))} of {len(expected)} differ"

    ours = Entrant("earcore", partial(kernels.pit_candidates, depth), error)
    peer = Entrant("cv2.dilate", peers.opencv_pits(depth, kernels.pit_pattern()), error)
    yield Race(f"Pit sampling, {depth.shape[1]} × {depth.shape[0]}", 3, ours, [peer])


def shape_index(scans: Scans, scale: float) -> Iterator[Race]:
    points = scans.grid(scale)
    v, u = np.random.default_rng(0).choice(np.argwhere(np.isfinite(points[..., 2])), 1000).T
    expected = np.array([reference.shape_index_at(points, x, y, 7) for x, y in zip(u, v, strict=True)])

    def error(indices: np.ndarray) -> str:
        errors = np.abs(indices[v, u] - expected)[np.isfinite(expected)]
        return f"{np.nanmax(errors):.1g} at most; {np.isnan(errors).mean():.0%} lost"

    ours = Entrant("earcore", partial(kernels.shape_index, points, threads=1), error)
    peer = Entrant("OpenCV and NumPy", peers.opencv_shape_index(points), error)
    yield Race(f"Shape index, {points.shape[1]} × {points.shape[0]}", 2, ours, [peer])


def local_pca(scans: Scans, scale: float) -> Iterator[Race]:
    points = scans.around_the_ear(int(9800 * scale))
    sample = slice(None, None, len(points) // 100)
    expected = reference.local_pca(points, 5, points[sample])
    ours = Entrant(
        "earcore",
        partial(kernels.local_pca, points, threads=1),
        lambda features: f"{np.nanmax(np.abs(features[sample] - expected)):.1g} mm",
    )
    peer = Entrant("Open3D", peers.open3d_covariances(points, 5), lambda _: "covariances only")
    yield Race(f"Local PCA, {len(points):,} points", 10, ours, [peer])


def icp2d(scans: Scans, scale: float) -> Iterator[Race]:
    """The target is the ear's steepest pixels, and the source some of them, turned, shifted and jittered."""
    rng = np.random.default_rng(0)
    depth = scans.grid(min(scale / 10, 1))[..., 2]
    steepness = np.nan_to_num(np.hypot(*np.gradient(depth)))
    target = np.c_[np.unravel_index(np.argsort(-steepness, axis=None)[: int(1500 * scale)], depth.shape)]
    target = target - target.mean(axis=0)
    turn = np.array([[np.cos(0.15), -np.sin(0.15)], [np.sin(0.15), np.cos(0.15)]])
    source = rng.choice(target, len(target) // 5, replace=False) @ turn + rng.normal(
        (4, -3), 0.5, (len(target) // 5, 2)
    )

    def ours() -> np.ndarray:
        result = kernels.icp2d(source, target, 30, tolerance=0)
        return np.column_stack([result.rotation, result.translation])

    def error(pose: np.ndarray) -> str:
        return f"RMSE {reference.icp2d(source @ pose[:, :2].T + pose[:, 2], target, 0)[2]:.3f}"

    others = [
        Entrant("Open3D", peers.open3d_icp(source, target, 30), error),
        Entrant("small_gicp", peers.small_gicp_icp(source, target, 30), error),
    ]
    yield Race(f"2D ICP, {len(source):,} on {len(target):,}", 3, Entrant("earcore", ours, error), others)


def dalm(_: Scans, scale: float) -> Iterator[Race]:
    """A tenth is one vector a person. Ten times adds perturbed copies."""
    if not J2_FEATURES.exists():
        print(f"| DALM: skipped, as {J2_FEATURES} is absent |")
        return
    with np.load(J2_FEATURES) as data:
        gallery = data["gallery"][:: max(1, round(1 / scale))]
        copies = np.tile(gallery, (max(0, int(scale) - 1), 1))
        gallery = np.vstack([gallery, copies + np.random.default_rng(0).normal(0, gallery.std() / 2, copies.shape)])
        dictionary, probes = ((rows @ data["projection"]).T.astype(np.float32) for rows in (gallery, data["probes"]))
    dictionary, probes = (columns / np.linalg.norm(columns, axis=0) for columns in (dictionary, probes))
    probes = probes[:, :: 50 if scale > 1 else 16]
    solver = kernels.Dalm(dictionary)
    solvers = {
        "earcore": lambda columns: solver.solve(columns, threads=1).x,
        "NumPy": peers.NumpyDalm(dictionary).solve,
        "SPAMS": peers.SpamsLasso(dictionary).solve,
    }

    def objective(x: np.ndarray) -> str:
        return f"objective {(np.abs(x).sum() + np.abs(probes - dictionary @ x).sum()) / x.shape[1]:.3f}"

    def one_by_one(solve: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        return np.hstack([solve(probe[:, None]) for probe in probes.T])

    singly = [Entrant(name, partial(one_by_one, solve), objective) for name, solve in solvers.items()]
    batched = [Entrant(f"{name}, batched", partial(solve, probes), objective) for name, solve in solvers.items()]
    title, count = f"DALM, {dictionary.shape[0]} × {dictionary.shape[1]:,}", probes.shape[1]
    yield Race(f"{title}, one probe", 2, singly[0], singly[1:], count)
    yield Race(f"{title}, a probe in a batch of {count}", 5, batched[0], batched[1:], count)
    if scale == 1:
        builders = {
            "earcore": lambda probe: kernels.dalm(dictionary, probe, threads=1).x,
            "NumPy": lambda probe: peers.NumpyDalm(dictionary).solve(probe),
        }
        afresh = [Entrant(name, partial(one_by_one, solve), objective) for name, solve in builders.items()]
        yield Race(f"{title}, one probe and the factorisation", 2, afresh[0], afresh[1:], count)


def rows(scans: Scans, first_targets: bool) -> Iterator[tuple[str, ...]]:
    for kernel in (pit_sampling, icp2d, local_pca, shape_index, dalm):
        for scale in SCALES:
            for race in kernel(scans, scale):
                entrants = [race.ours, *race.peers]
                times = [time / race.calls for time in best_times(*(entrant.job for entrant in entrants))]
                cells = [(milliseconds(time), e.error(e.job())) for time, e in zip(times, entrants, strict=True)]
                target = race.usual_target if scale == 1 and first_targets else LEAST_SPEEDUP
                for index, peer in enumerate(race.peers, 1):
                    yield race.title, *cells[0], peer.name, *cells[index], *speedup(times[0], times[index], target)


def main(sets: Path) -> None:
    header = ["Kernel", "earcore", "Error", "Peer", "Time", "Error", "Ratio", "Target"]
    print_table(f"Kernels, {kernels.SIMD_LEVEL}", header, rows(Scans(sets / "single"), kernels.SIMD_LEVEL == "avx512"))
