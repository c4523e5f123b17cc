import csv
import math

import numpy as np
import pytest

import earcore
from earcore import InvalidInput, Model


def relabel(samples, change):
    with open(samples / "truth.csv", newline="") as file:
        rows = [change(row) for row in csv.DictReader(file)]
    with open(samples / "labels.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return samples / "labels.csv"


def test_the_fitted_model_follows_the_labels(own_samples, truth, cli, tmp_path):
    """These labels put the pit 12 pixels further back than the bundled model does."""
    labels = relabel(own_samples, lambda row: row | {"pit_x": float(row["pit_x"]) + 12})
    assert cli("fit", labels, "-o", tmp_path / "own.npz").status == 0
    model = Model.load(tmp_path / "own.npz")
    assert set(model.parts) == {"contour", "histogram"}
    assert model.part("contour")["contour"].shape == (41, 2)
    assert model.part("histogram")["mean"].sum() == pytest.approx(1)
    found = cli(
        "detect", *(row["path"] for row in truth), "--detector", "pit", "--model", tmp_path / "own.npz", "--json"
    )
    offsets = [np.subtract(ear["pit"], row["pit"]) for ear, row in zip(found.rows, truth, strict=True)]
    assert math.dist(np.median(offsets, axis=0), (12, 0)) < 4
    assert earcore.compare(truth[0]["path"], earcore.extract(truth[0]["path"], "sparse"), model=model).match


def test_boxes_alone_fit_the_histogram(own_samples):
    labels = relabel(own_samples, lambda row: {key: row[key] for key in ("file", "left", "top", "right", "bottom")})
    (own_samples / "probes/bob/1.png").write_bytes(b"")
    with pytest.warns(UserWarning, match="1 of 10 scans"):
        assert list(earcore.fit(labels).parts) == ["histogram"]
    with pytest.raises(InvalidInput, match="'contour' needs pit_x"):
        earcore.fit(labels, ["contour"])


def test_names_alone_ask_for_a_calibration(own_samples):
    with pytest.raises(InvalidInput, match="cannot fit 'calibration'"):
        earcore.fit(relabel(own_samples, lambda row: {key: row[key] for key in ("file", "name")}))


def test_bad_labels_name_the_row(own_samples):
    with pytest.raises(InvalidInput, match=r"1\.png.*pit_x, pit_y must be numbers"):
        earcore.fit(relabel(own_samples, lambda row: row | {"pit_y": "high"}))


@pytest.mark.parametrize("part", ["sparse", "icp"])
def test_too_few_people_for_a_calibration(samples, part):
    with pytest.raises(InvalidInput, match=f"cannot fit '{part}'.*needs"):
        earcore.fit(samples / "truth.csv", [part])


def test_only_a_model_is_overwritten(own_samples, cli):
    labels = own_samples / "truth.csv"
    before = labels.read_bytes()
    outcome = cli("fit", labels, "-o", labels)
    assert (outcome.status, labels.read_bytes()) == (2, before)
    assert "not a model" in outcome.err
