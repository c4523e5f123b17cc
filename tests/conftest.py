import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import earcore
import toy_method
from earcore.methods import METHODS

SAMPLES = Path(earcore.__file__).parent / "data" / "samples"
SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def samples() -> Path:
    """The bundled simulated scans; not to be written to.

    gallery/{alice,bob,carol}/{1,2}.png, probes/{alice,bob,carol}/1.png and strangers/dave/1.png: all left profiles.
    """
    return SAMPLES


@pytest.fixture
def own_samples(tmp_path) -> Path:
    """A copy of the samples, at tmp_path/samples."""
    return Path(shutil.copytree(SAMPLES, tmp_path / "samples"))


@pytest.fixture(scope="session")
def truth() -> list[dict]:
    """A row for each sample: `path`, `role`, `name`, `side`, `pit` (x, y), `box` and `pixel_mm`."""
    with open(SAMPLES / "truth.csv", newline="") as file:
        return [
            {
                **{key: row[key] for key in ("role", "name", "side")},
                "path": SAMPLES / row["file"],
                "pit": (float(row["pit_x"]), float(row["pit_y"])),
                "box": tuple(float(row[key]) for key in ("left", "top", "right", "bottom")),
                "pixel_mm": float(row["pixel_mm"]),
            }
            for row in csv.DictReader(file)
        ]


@pytest.fixture(scope="session")
def shared_data() -> Path:
    """Outside data that the project may not hold."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the outside test data is not at ../shared/data")
    return SHARED_DATA


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self) -> list[dict]:
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys):
    """Runs `earcore WORD...` in this process."""
    from earcore.cli import main

    def run(*words) -> Outcome:
        try:
            status = main([str(word) for word in words])
        except SystemExit as exit:
            status = exit.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def start_cli():
    """Starts `earcore WORD...` in a process of its own, with pipes for its output."""

    def start(*words, **options) -> subprocess.Popen:
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        return subprocess.Popen([sys.executable, "-m", "earcore", *map(str, words)], **options)

    return start


@pytest.fixture
def toy(monkeypatch):
    """Makes "toy" a method."""
    monkeypatch.setitem(METHODS, "toy", "ToyMethod")
    monkeypatch.setitem(sys.modules, "earcore.methods.toy", toy_method)
