"""Real head meshes, turned at random, against simulated laser scans of the same heads."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from bench.simulator.heads import Head
from bench.simulator.scanner import Conditions, scan
from scipy.spatial.transform import Rotation

import earcore

ROTATIONS = 10


def laser_scan(mesh: earcore.Scan, ear: earcore.Ear, rng: np.random.Generator) -> earcore.Scan:
    """The files have x to the nose and z up. The scanner sees left ears, so a right one is mirrored there and back."""
    hand = 1 if ear.side == "left" else -1
    in_ear_frame = (mesh.points - ear.pose[:3, 3]) @ ear.pose[:3, :3]
    pinna = (np.linalg.norm((in_ear_frame[:, :2] - (8, -3)) / (20, 34), axis=1) < 1) & (in_ear_frame[:, 2] < 0)
    pit = int(np.linalg.norm(in_ear_frame, axis=1).argmin())
    head = Head(mesh.points[:, [1, 2, 0]] * (hand, 1, 1), mesh.triangles, pinna, pit, int(mesh.points[:, 0].argmax()))
    how = Conditions()
    return earcore.Scan.from_points(how.camera.unproject(scan(head, how, rng)[0][:, ::hand]), unit="mm")


def head_figures(folder: Path) -> Iterator[tuple[str, dict[str, object]]]:
    rng = np.random.default_rng(0)
    meshes = {path.stem: earcore.read_scan(path) for path in sorted(folder.glob("P*.ply"))}
    scans = {name: earcore.extract(laser_scan(mesh, earcore.detect(mesh), rng)) for name, mesh in meshes.items()}
    for name, mesh in meshes.items():
        turns = Rotation.random(ROTATIONS, random_state=rng).as_matrix().astype(np.float32)
        ears = [earcore.detect(replace(mesh, points=mesh.points @ turn)) for turn in turns]
        others = [template for other, template in scans.items() if other[:4] != name[:4]]
        yield (
            name,
            {
                "found": f"{sum(ear.side[0] == name[-1].lower() for ear in ears)} of {ROTATIONS}",
                "lowest own score": round(min(earcore.compare(ear, scans[name]).score for ear in ears), 1),
                "highest other score": round(
                    max(earcore.compare(ear, other).score for ear in ears for other in others), 1
                ),
            },
        )
