"""From a scan in memory to a name, on one core, beside exhaustive registration by small_gicp."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import small_gicp
from bench.speed_common import enrolled, milliseconds, print_table, speedup, truth
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

import earcore

PROBES = 100
PEER_PROBES = 3


class ExhaustiveIcp:
    """What a user would build today. It is handed the true box, pit and head pose, and its cropping is not timed."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.entries = folder, []
        for row in truth(folder, "gallery"):
            points = self.crop(row)
            self.entries.append(
                (row["name"], *small_gicp.preprocess_points(points, 1.0, num_neighbors=15), cKDTree(points))
            )

    def crop(self, row: dict[str, str]) -> np.ndarray:
        grid = earcore.read_scan(self.folder / row["file"]).points.astype(float)
        fields = ("pit_x", "pit_y", "left", "top", "right", "bottom", "pixel_mm")
        x, y, left, top, right, bottom, pixel_mm = (float(row[field]) for field in fields)
        v, u = np.nonzero(np.isfinite(grid[..., 2]))
        rays, pad = grid[v, u, :2] / grid[v, u, 2:], 5 / pixel_mm
        across, down = np.polyfit(u[::50], rays[::50, 0], 1), np.polyfit(v[::50], rays[::50, 1], 1)
        pit = np.array([np.polyval(across, x), np.polyval(down, y), 1]) * pixel_mm / across[0]
        points = grid[v, u][(u > left - pad) & (u < right + pad) & (v > top - pad) & (v < bottom + pad)] - pit
        points = points[np.abs(points[:, 2]) < 60] * (1 if row["side"] == "left" else -1, 1, 1)
        angles = [float(row[field]) for field in ("yaw", "pitch", "roll")]
        points = points @ Rotation.from_euler("yxz", angles, degrees=True).as_matrix()
        return points[((points[:, :2] > (-12, -42)) & (points[:, :2] < (34, 32))).all(axis=1)]

    def identify(self, points: np.ndarray) -> str:
        source = small_gicp.preprocess_points(points, 2.5)[0]
        errors = []
        for name, target, tree, every_point in self.entries:
            pose = np.eye(4)
            for reach in (6, 2.5):
                options = {"max_correspondence_distance": reach, "max_iterations": 8, "translation_epsilon": 0.05}
                pose = small_gicp.align(target, source, tree, pose, registration_type="GICP", **options).T_target_source
            moved = source.points()[:, :3] @ pose[:3, :3].T + pose[:3, 3]
            gaps = np.sort(every_point.query(moved, distance_upper_bound=5)[0].clip(0, 5))
            errors.append((gaps[: int(0.7 * len(gaps))].mean(), name))
        return min(errors)[1]


def measure(rows: list[dict[str, str]], load: Callable, identify: Callable) -> tuple[float, str]:
    """The mean time, and how many answers were right."""
    spent, right = 0.0, 0
    for row in rows:
        probe = load(row)
        start = time.process_time()
        with suppress(earcore.EarNotFound):
            right += identify(probe) == (row["name"] if row["role"] == "probes" else None)
        spent += time.process_time() - start
    return spent / len(rows), f"{right} of {len(rows)}"


def rows(folder: Path) -> Iterator[tuple[str, ...]]:
    probes, strangers = (
        people[:: len(people) // PROBES][:PROBES] for people in (truth(folder, "probes"), truth(folder, "strangers"))
    )
    icp = ExhaustiveIcp(folder)
    peer, peer_right = measure(probes[:PEER_PROBES], icp.crop, icp.identify)
    with enrolled(folder) as gallery:
        gallery.identify(folder / probes[0]["file"])
        for kind, visitors, target in (("Enrolled people", probes, 500), ("Strangers", strangers, None)):
            ours, right = measure(
                visitors, lambda row: earcore.read_scan(folder / row["file"]), lambda scan: gallery.identify(scan).name
            )
            yield (
                kind,
                milliseconds(ours),
                right,
                milliseconds(peer),
                peer_right if target else "",
                *speedup(ours, peer, target),
            )


def main(sets: Path) -> None:
    header = ["Probes", "earcore", "Right", "small_gicp", "Right", "Ratio", "Target"]
    print_table(
        f"Scan in memory to answer, {len(truth(sets / 'single', 'gallery'))} enrolled", header, rows(sets / "single")
    )
