"""Fitted parameters: the bundled ones, with any parts that a user has fitted in their place."""

import hashlib
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earcore.errors import ReadError

Part = Mapping[str, NDArray[Any]]
BUNDLED = Path(__file__).parent / "data"
FORMAT_VERSION = 1
_VERSION_KEY = "earcore_model_version"


class Model:
    """Named parts, each a few named arrays. A part that is not given is the bundled one."""

    def __init__(self, parts: Mapping[str, Part] | None = None) -> None:
        self.parts = dict(parts or {})

    def part(self, name: str) -> Part:
        return self.parts[name] if name in self.parts else _bundled_part(name)

    def fingerprint(self, *names: str) -> str:
        digest = hashlib.sha256()
        for name in names:
            for _, array in sorted(self.part(name).items()):
                digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:16]

    def save(self, path: str | os.PathLike[str]) -> None:
        arrays: dict[str, Any] = {f"{name}/{key}": part[key] for name, part in self.parts.items() for key in part}
        arrays[_VERSION_KEY] = FORMAT_VERSION
        with open(path, "wb") as file:
            np.savez(file, **arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        try:
            with np.load(path) as file:
                arrays = dict(file)
            version = int(arrays.pop(_VERSION_KEY))
        except OSError as error:
            raise ReadError(f"{path}: {error.strerror or error}") from error
        except Exception as error:
            raise ReadError(f"{path}: not a model file written by `earcore fit`") from error
        if version > FORMAT_VERSION:
            raise ReadError(f"{path}: written by a newer earcore (model format {version})")
        parts: dict[str, dict[str, NDArray[Any]]] = {}
        for key, array in arrays.items():
            name, _, field = key.partition("/")
            parts.setdefault(name, {})[field] = array
        return cls(parts)


@cache
def _bundled_part(name: str) -> Part:
    return Model.load(BUNDLED / f"{name}.npz").parts[name]


DEFAULT_MODEL = Model()
ModelSource = Model | str | os.PathLike[str] | None


def as_model(model: ModelSource) -> Model:
    if model is None:
        return DEFAULT_MODEL
    return model if isinstance(model, Model) else Model.load(model)
