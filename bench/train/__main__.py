"""Rebuilds the default detector's and method's models. Takes about an hour of one core, and needs PyTorch.

    python -m bench.train DATA WORK [--out MODEL]

Finished stages are kept in WORK and not run again.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from bench.train import calibrate, describer, finder, judge, poser
from bench.train.captures import Capture
from bench.train.datasets import Datasets
from bench.train.layers import export

from earcore.detectors.model.finder import Finder
from earcore.methods.surface.describer import Describer
from earcore.model import BUNDLED, Model
from earcore.template import Template

Network = TypeVar("Network", bound=torch.nn.Module)


def describer_part(network: torch.nn.ModuleDict) -> dict[str, np.ndarray]:
    return {key: array for name, chain in network.items() for key, array in export(name, chain).items()}


def fit_model(sets: Datasets) -> Model:
    """Each network after the finder learns plain scans first, and then the odd ones as well."""
    model, rng = Model(), np.random.default_rng(16)

    def stage(name: str, network: Network, train: Callable[[Network], None]) -> Network:
        file = sets.work / f"{name}.pt"
        if file.exists():
            network.load_state_dict(torch.load(file))
        else:
            print(f"training {name}", flush=True)
            train(network)
            torch.save(network.state_dict(), file)
        return network

    def odd_scenes() -> list[Capture]:
        return sets.scenes + [poser.enlarged(ear, rng) for ear in sets.ears[:4000] if ear.pixel_mm < 1]

    def templates_of(odd_share: float) -> list[Template]:
        return judge.templates_of(sets.ears, Describer(model), odd_share)

    finding = stage("finder", finder.network(), lambda n: finder.train(n, sets.ears, sets.scenes, 4500, 1))
    model.parts["detector"] = export("finder", finding)
    posing = stage("poser", poser.network(), lambda n: poser.train(n, sets.ears, sets.scenes, Finder(model), 7000, 1))
    stage("poser-odd", posing, lambda n: poser.train(n, sets.ears, odd_scenes(), Finder(model), 1500, 0.15))
    model.parts["detector"] |= export("poser", posing)

    describing = stage("describer", describer.network(), lambda n: describer.train(n, sets.ears, 5500, 1, 0))
    model.parts["describer"] = describer_part(describing)
    judging = stage("judge", judge.network(), lambda n: judge.train(n, templates_of(0), 6000, 1))
    stage("describer-odd", describing, lambda n: describer.train(n, sets.ears, 3600, 0.6, 0.9))
    model.parts["describer"] = describer_part(describing)
    stage("judge-odd", judging, lambda n: judge.train(n, templates_of(0.6), 2500, 0.4))
    model.parts["judge"] = export("judge", judging)

    model.parts |= calibrate.calibrate(*calibrate.detected(sets.held_out, model), model)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with ict_facekit.npz")
    parser.add_argument("work", type=Path, help="a folder for 4 GB of training scans")
    parser.add_argument("--out", type=Path, help="write one model file here, and leave the bundled model as it is")
    args = parser.parse_args()
    torch.manual_seed(0)
    model = fit_model(Datasets(args.data, args.work))
    if args.out:
        model.save(args.out)
    else:
        for name, part in model.parts.items():
            Model({name: part}).save(BUNDLED / f"{name}.npz")


if __name__ == "__main__":
    main()
