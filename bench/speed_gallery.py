"""A gallery of a million beside one of a thousand, by the clock. It needs 13 GB of disk while it runs."""

import multiprocessing
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from bench.speed_common import milliseconds, print_table, truth, verdict

import earcore

SIZES = (1000, 1_000_000)
REAL_PEOPLE = 100
REPEATS = 40
Row = tuple[str, ...]


def main(sets: Path) -> None:
    with tempfile.TemporaryDirectory(dir=sets) as scratch:  # /tmp may be in memory
        title = f"Large galleries: {REAL_PEOPLE} simulated people, and perturbed copies of their templates; one core"
        print_table(title, ("Job", *(f"{size:,}" for size in SIZES), "Target"), size_rows(sets, Path(scratch)))


def size_rows(sets: Path, scratch: Path) -> Iterator[Row]:
    def scans(role: str) -> list[tuple[str, Path]]:
        return [(row["name"], sets / "single" / row["file"]) for row in truth(sets / "single", role)[:REAL_PEOPLE]]

    people = [(name, earcore.extract(path)) for name, path in scans("gallery")]
    columns = []
    for size in SIZES:
        path = scratch / f"{size}.eardb"
        copies = perturbed_copies([template for _, template in people], seed=0)
        with earcore.Gallery(path, threads=1) as gallery:
            gallery.enroll_many(people)
            for _ in gallery.enrolling(islice(copies, size - len(gallery)), check_duplicates=False):
                pass
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh_process:
            columns.append(fresh_process.submit(measure, path, scans("probes")[:REPEATS]).result())
    small, large = columns
    limits = {"Open and answer": 2, "A probe": 0.03, "One more enrolment": small["One more enrolment"]}
    for job in small:
        if job.endswith("MB"):
            target = verdict(large[job] < 1000, "under 1,000") if job.startswith("Resident") else ""
            yield job, f"{small[job]:,.0f}", f"{large[job]:,.0f}", target
        else:
            target = verdict(large[job] <= limits[job], milliseconds(limits[job])) if job in limits else ""
            yield job, milliseconds(small[job]), milliseconds(large[job]), target


def perturbed_copies(templates: list[earcore.Template], seed: int) -> Iterator[tuple[str, earcore.Template]]:
    """For timing only. With random signs on the features and the surface upside down, they act as strangers."""
    random = np.random.default_rng(seed)
    for number in range(sys.maxsize):
        template = templates[number % len(templates)]
        features = np.where(random.random(template.features.size) < 0.5, template.features, -template.features)
        surface = replace(template.surface, cells=template.surface.cells[::-1])
        yield f"copy {seed}-{number}", replace(template, surface=surface, features=features)


def measure(path: Path, probes: list[tuple[str, Path]]) -> dict[str, float]:
    """Medians. A probe and an enrolment start from the scan's file. The system may not have the gallery cached."""
    start = time.perf_counter()
    gallery = earcore.Gallery(path, threads=1)
    gallery.identify(probes[0][1])
    figures = {"Open and answer": time.perf_counter() - start}
    other = earcore.Gallery(path, threads=1)
    jobs: dict[str, Callable[[str, Path], object]] = {
        "A probe": lambda _, file: gallery.identify(file),
        "One more enrolment": lambda name, file: gallery.enroll(name, file),
        "The same with no duplicate check": lambda name, file: other.enroll(f"{name}+", file, check_duplicates=False),
        "A probe after another's enrolment": lambda _, file: gallery.identify(file),
        "A removal": lambda name, _: other.remove(f"{name}+"),
        "A probe after another's removal": lambda _, file: gallery.identify(file),
    }
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for probe in probes:
        for name, job in jobs.items():
            start = time.perf_counter()
            job(*probe)
            seconds[name].append(time.perf_counter() - start)
    figures |= {name: statistics.median(values) for name, values in seconds.items()}
    return figures | {"Resident at most, MB": peak_resident_mb(), "File, MB": path.stat().st_size / 1e6}


def peak_resident_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
