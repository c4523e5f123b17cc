"""Whole commands, as a user waits for them: enrolling folders, two cores, start-up, and a large mesh."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import trimesh
from bench.simulator.heads import Population, loop_subdivision
from bench.speed_common import DATA, best_times, milliseconds, print_table, speedup, truth, verdict
from bench.speed_reading import loadtxt
from PIL import Image

import earcore

MESH_TRIANGLES = 500_000
wall_times = partial(best_times, clock=time.perf_counter)


def python(*words: object) -> str:
    return subprocess.run([sys.executable, *map(str, words)], capture_output=True, text=True).stdout


def enroll(scans: Path, gallery: Path, threads: int) -> str:
    gallery.unlink(missing_ok=True)
    python("-m", "earcore", "enroll", gallery, scans, "--threads", threads)
    with earcore.Gallery(gallery) as made:
        return f"{sum(made.people().values())} enrolled"


def at_most(ours: float, peer: float, limit: float) -> tuple[str, str]:
    return f"{ours / peer:.2f} of its time", verdict(ours <= limit * peer, f"at most {limit:g}")


def enrolment(sets: Path, scratch: Path) -> Iterator[tuple[str, ...]]:
    def read_all(read: Callable, files: list[Path]) -> None:
        for file in files:
            read(file)

    folders = (
        (sets / "paper5-abs", ".abs.gz", "gzip and loadtxt", loadtxt, 0.5),
        (sets / "single/gallery", ".png", "Pillow", lambda file: np.asarray(Image.open(file)), 4),
    )
    for folder, suffix, peer_name, read, limit in folders:
        files = sorted(folder.rglob(f"*{suffix}"))
        one_core = partial(enroll, folder, scratch / "people.eardb", 1)
        ours, peer = wall_times(one_core, partial(read_all, read, files))
        cells = milliseconds(ours), one_core(), f"{peer_name}, reading only", milliseconds(peer)
        yield f"`enroll`, {len(files)} {suffix} files, one core", *cells, *at_most(ours, peer, limit)


def two_cores(sets: Path, scratch: Path) -> Iterator[tuple[str, ...]]:
    files = sorted((sets / "single/gallery").rglob("*.png"))

    def extract(threads: int) -> str:
        return f"{sum(isinstance(t, earcore.Template) for t in earcore.extract_many(files, threads))} templates"

    two, one = wall_times(partial(extract, 2), partial(extract, 1))
    cells = milliseconds(two), extract(2), "One core", milliseconds(one)
    yield f"`extract_many`, {len(files)} .png files, two cores", *cells, *speedup(two, one, 1.8)
    on_cores = partial(enroll, sets / "single/probes", scratch / "people.eardb")
    two, one = wall_times(partial(on_cores, 2), partial(on_cores, 1))
    cells = milliseconds(two), on_cores(2), "One core", milliseconds(one)
    yield "`enroll`, .png files, two cores", *cells, *speedup(two, one, 1.8)


def start_up(sets: Path, scratch: Path) -> Iterator[tuple[str, ...]]:
    probe, gallery = truth(sets / "single", "probes")[0], scratch / "people.eardb"
    count = enroll(sets / "single/gallery", gallery, 2)
    identify = partial(python, "-m", "earcore", "identify", gallery, sets / "single" / probe["file"], "--json")
    ours, peer = wall_times(identify, partial(python, "-c", "import numpy"), seconds=2)
    outcome = "named right" if json.loads(identify())["name"] == probe["name"] else "NAMED WRONG"
    cells = milliseconds(ours), outcome, "`import numpy`", milliseconds(peer)
    yield f"`identify`, one file, {count}, whole process", *cells, *at_most(ours, peer, 2.5)


def whole_head(_: Path, scratch: Path) -> Iterator[tuple[str, ...]]:
    if not DATA.exists():
        yield (f"Whole head: skipped, as {DATA} is absent",)
        return
    head = Population(DATA).sample(np.random.default_rng(0))
    vertices, triangles = head.vertices, head.triangles
    while 4 * len(triangles) <= MESH_TRIANGLES:
        refine, triangles = loop_subdivision(triangles, len(vertices))
        vertices = refine @ vertices
    split = np.linspace(0, len(triangles) - 1, (MESH_TRIANGLES - len(triangles)) // 3, dtype=int)
    vertices, triangles = trimesh.remesh.subdivide(vertices, triangles, split)
    path = scratch / "head.ply"
    trimesh.Trimesh(vertices, triangles, process=False).export(path)

    def templates() -> str:
        return " and ".join(sorted(earcore.extract(ear).side for ear in earcore.detect_all(path)))

    ours, peer = wall_times(templates, partial(trimesh.load, path))
    cells = milliseconds(ours), templates(), "trimesh, loading only", milliseconds(peer)
    outcome = f"{ours - peer:+.2f} s", verdict(ours - peer <= 1, "at most +1 s")
    yield f"Head mesh of {len(triangles):,} triangles to templates", *cells, *outcome


def main(sets: Path) -> None:
    header = ["Job", "earcore", "Result", "Beside", "Time", "Ratio", "Target"]
    with tempfile.TemporaryDirectory() as scratch:
        jobs = (enrolment, two_cores, start_up, whole_head)
        print_table("Whole jobs, by the clock", header, (row for job in jobs for row in job(sets, Path(scratch))))
