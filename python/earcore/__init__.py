"""Find an ear in a 3D scan and say whose it is."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from earcore.errors import (
    DuplicateEarWarning,
    EarcoreError,
    EarNotFound,
    GalleryError,
    InvalidInput,
    PoorScan,
    ReadError,
)

if TYPE_CHECKING:
    from earcore import kernels
    from earcore.batch import extract_many
    from earcore.ear import Ear
    from earcore.evaluation import Evaluation, evaluate
    from earcore.fitting import fit
    from earcore.gallery import Gallery
    from earcore.io import find_scans, read_scan
    from earcore.model import Model
    from earcore.pipeline import compare, detect, detect_all, extract
    from earcore.results import Candidate, Comparison, Enrolment, Identification
    from earcore.scan import Intrinsics, Scan
    from earcore.template import Template

__version__ = "0.1.0"

__all__ = [
    "Candidate",
    "Comparison",
    "DuplicateEarWarning",
    "Ear",
    "EarNotFound",
    "EarcoreError",
    "Enrolment",
    "Evaluation",
    "Gallery",
    "GalleryError",
    "Identification",
    "Intrinsics",
    "InvalidInput",
    "Model",
    "PoorScan",
    "ReadError",
    "Scan",
    "Template",
    "compare",
    "detect",
    "detect_all",
    "evaluate",
    "extract",
    "extract_many",
    "find_scans",
    "fit",
    "kernels",
    "read_scan",
]

# A command pays only for the modules that it uses.
_LAZY = {
    "batch": ["extract_many"],
    "ear": ["Ear"],
    "evaluation": ["Evaluation", "evaluate"],
    "fitting": ["fit"],
    "gallery": ["Gallery"],
    "io": ["find_scans", "read_scan"],
    "model": ["Model"],
    "pipeline": ["compare", "detect", "detect_all", "extract"],
    "results": ["Candidate", "Comparison", "Enrolment", "Identification"],
    "scan": ["Intrinsics", "Scan"],
    "template": ["Template"],
}

if not TYPE_CHECKING:  # so that type checkers still catch a misspelt name

    def __getattr__(name: str) -> Any:
        if name == "kernels":
            return import_module("earcore.kernels")
        for module, names in _LAZY.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"earcore.{module}"), name))
        raise AttributeError(f"module 'earcore' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
