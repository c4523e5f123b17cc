"""The C++ core, in the build for the widest SIMD level that this CPU runs. EARCORE_SIMD forces a lower one."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["LEVELS", "io", "kernels", "level", "papers", "surface"]

_ALL_LEVELS = ("baseline", "avx2", "avx512")
LEVELS = _ALL_LEVELS[: _ALL_LEVELS.index(import_module("._cpu", __name__).best_level()) + 1]
level = os.environ.get("EARCORE_SIMD") or LEVELS[-1]
if level not in LEVELS:
    raise ImportError(f"EARCORE_SIMD is {level!r}, but this CPU runs only: {', '.join(LEVELS)}")

if TYPE_CHECKING:
    from . import io, kernels, papers, surface
else:
    _module = import_module(f"._{level}", __name__)
    io, kernels, papers, surface = _module.io, _module.kernels, _module.papers, _module.surface
