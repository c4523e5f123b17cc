"""Where the default path's time goes, and how near each stage is to this machine's arithmetic or memory."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sized
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import numpy as np
from bench.speed_common import best_times, enrolled, milliseconds, print_table, truth

import earcore
from earcore import _core, networks
from earcore.model import Model

PROBES = 100
core = _core.surface
load_network = networks.load_network
totals: defaultdict[str, Counter] = defaultdict(Counter)


def timed(stage: str, function: Callable, work: Callable[..., dict[str, float]]) -> Callable:
    """`work` takes the result and the arguments, and counts multiply-adds ("products") or "bytes" read and written."""

    def wrapper(*arguments: object) -> object:
        start = time.process_time()
        result = function(*arguments)
        end = time.process_time()
        totals[stage].update(calls=1, seconds=end - start, **work(result, *arguments))
        totals[stage].update(counting=time.process_time() - end)
        return result

    return wrapper


def array_bytes(*values: object) -> dict[str, float]:
    return {"bytes": sum(value.nbytes for value in values if isinstance(value, np.ndarray))}


def two_cache_lines_each(samples: Sized, *_: object) -> dict[str, float]:
    return {"bytes": 2 * 64 * len(samples)}


class TimedNetwork:
    def __init__(self, model: Model, part: str, name: str) -> None:
        arrays, network = model.part(part), load_network(model, part, name)
        layers = [(arrays[f"{name}.weights{n}"], *row[:2]) for n, row in enumerate(arrays[f"{name}.layers"].tolist())]

        def products(size: tuple[int, ...]) -> dict[str, float]:
            total, size = 0, np.array(size[:2])
            for weights, stride, padding in layers:
                size = (size + 2 * padding - weights.shape[:2]) // stride + 1
                total += weights.size * size.prod()
            return {"products": total}

        def run_on_pair(*cells: np.ndarray) -> np.ndarray:
            return self.run(timed("Registration", core.differences, array_bytes)(*cells))

        self.run = timed(f"Network `{name}`", network.run, lambda _, tensor: products(tensor.shape))
        self.run_on_relief = lambda *arguments: self.run(timed("Relief", core.relief, array_bytes)(*arguments))
        self.run_on_pair = run_on_pair


def machine_rates() -> dict[str, float]:
    """A second's worth, by NumPy's float32 matrix product and by copying an array the size of a scan."""
    matrix, (source, target) = np.ones((768, 768), np.float32), np.ones((2, 480, 640, 3), np.float32)
    product, copy = best_times(lambda: matrix @ matrix, lambda: np.copyto(target, source))
    return {"products": len(matrix) ** 3 / product, "bytes": 2 * source.nbytes / copy}


def rows(folder: Path, rates: dict[str, float]) -> Iterator[tuple[str, ...]]:
    with enrolled(folder) as gallery:
        totals.clear()
        whole = 0.0
        for row in truth(folder, "probes")[:PROBES]:
            scan = earcore.read_scan(folder / row["file"])
            start = time.process_time()
            with suppress(earcore.EarNotFound):
                gallery.identify(scan)
            whole += time.process_time() - start
    whole -= sum(total["counting"] for total in totals.values())
    for stage, total in totals.items():
        kind = "products" if "products" in total else "bytes"
        floor = total[kind] / rates[kind]
        work = f"{total[kind] / PROBES / 1e6:.2g} {'million multiply-adds' if kind == 'products' else 'MB'}"
        cells = f"{total['calls'] / PROBES:.1f}", milliseconds(total["seconds"] / PROBES), work
        yield stage, *cells, f"{floor / total['seconds']:.0%}"
    yield "Python between them", "", milliseconds((whole - sum(t["seconds"] for t in totals.values())) / PROBES), "", ""
    yield "All", "", milliseconds(whole / PROBES), "", ""


def main(sets: Path) -> None:
    rates = machine_rates()
    title = (
        f"Stages, beside {rates['products'] / 1e9:.0f} billion multiply-adds and {rates['bytes'] / 1e9:.0f} GB a second"
    )
    with (
        patch.object(networks, "load_network", TimedNetwork),
        patch.object(core, "Survey", timed("Survey", core.Survey, two_cache_lines_each)),
        patch.object(core, "render", timed("Rendering", core.render, array_bytes)),
        patch.object(_core.kernels, "shortlist", timed("Shortlist", _core.kernels.shortlist, array_bytes)),
    ):
        print_table(title, ["Stage", "Calls", "Time", "Work", "Rate, against those"], rows(sets / "single", rates))
