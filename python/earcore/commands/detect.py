"""Find the ear in each scan."""

import argparse
import os
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from earcore.batch import attempt, map_in_order
from earcore.commands import common
from earcore.commands.outputs import output_files, save_crop, save_picture
from earcore.commands.report import Report
from earcore.commands.workers import worker_processes
from earcore.detectors import DEFAULT_DETECTOR
from earcore.ear import Ear
from earcore.errors import EarNotFound
from earcore.io.options import reading_options
from earcore.model import as_model
from earcore.pipeline import Pipeline

Fields = dict[str, Any]
Outputs = tuple[Path, Path] | None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_paths(parser)
    where = "to this folder, or for a single scan to this %s file"
    parser.add_argument("--draw", type=Path, metavar="OUT", help=f"save a picture of the stages {where % '.png'}")
    parser.add_argument("--crop", type=Path, metavar="OUT", help=f"save the cut-out ear {where % '.ply'}")
    common.add_scan_options(parser)
    common.add_hints(parser)


def run(args: argparse.Namespace) -> int:
    scans = common.scans_in(args.paths)
    detector, model = args.detector or DEFAULT_DETECTOR, as_model(args.model)
    hint = common.hint_for(args, scans)
    pipeline = Pipeline(detector_name=detector, own_model=model, reading=reading_options(args), hint=hint)
    paths = [scan.path for scan in scans]
    pictures, crops = output_files(args.draw, paths, ".png"), output_files(args.crop, paths, ".ply")
    jobs = ((path, pictures.get(path), crops.get(path)) for path in paths)
    threads, columns = common.threads_for(args, scans), {"side": 6, "pit": 10, "box": 20, "quality": 0}

    report = Report(scans, args.json, columns, answers=(EarNotFound,))
    with worker_processes(threads, len(scans)) as pool, report:
        results = map_in_order(partial(attempt, partial(_describe, pipeline)), jobs, threads, pool)
        for scan, ears in report.successes(results):
            other = {"other_ear": ears[1]} if len(ears) > 1 else {}
            report.row(scan, ears[0] | other, *map(_cells, ears))
    return report.status


def _describe(pipeline: Pipeline, job: tuple[Path, Outputs, Outputs]) -> list[Fields]:
    path, pictures, crops = job
    ears = pipeline.ears(path, keep_stages=pictures is not None)
    described = [_fields(ear) for ear in ears]
    for index, (ear, fields) in enumerate(zip(ears, described, strict=True)):
        if pictures:
            fields["picture"] = os.fspath(save_picture(ear, pictures[index]))
        if crops:
            fields["crop"] = os.fspath(save_crop(ear, crops[index]))
    return described


def _fields(ear: Ear) -> Fields:
    pit = None if ear.pit is None else _rounded(ear.pit)
    return {"side": ear.side, "pit": pit, "box": _rounded(ear.box), "quality": round(float(ear.quality), 3)}


def _rounded(values: Iterable[float]) -> list[float]:
    return [round(float(value), 2) for value in values]


def _cells(fields: Fields) -> Sequence[str]:
    pit, box = (",".join(f"{value:.0f}" for value in fields[key] or ()) or "-" for key in ("pit", "box"))
    return fields["side"] or "-", pit, box, f"{fields['quality']:.2f}"
