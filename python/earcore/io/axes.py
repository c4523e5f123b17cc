"""Which way a file's axes point, as the camera sees them.

A frame is a 3 × 3 matrix whose rows are the camera's right, down and away in the file's coordinates."""

import re
from typing import NamedTuple

import numpy as np

from earcore.arrays import Doubles, Floats
from earcore.errors import InvalidInput
from earcore.io.sample import measured, median

_WORDS = ("right", "down", "away", "left", "up", "towards")
_DIRECTIONS = np.vstack([np.eye(3), -np.eye(3)]) + 0.0
_ALIGNED = 0.985  # the cosine of 10°
_FEWEST_POINTS = 100
_EXACT, _WORST_PROJECTION = 1e-4, 0.1  # shares of the pixels' spread


def parse_axes(axes: str) -> Doubles:
    words = re.findall(r"\w+", str(axes).lower())
    if len(words) == 3 and set(words) <= set(_WORDS):
        frame: Doubles = _DIRECTIONS[[_WORDS.index(word) for word in words]].T
        if np.linalg.det(frame):
            return frame
    raise InvalidInput(
        f"unknown axes {axes!r}; say where x, y and z point, as in right,up,towards, from: {', '.join(_WORDS)}"
    )


def describe_axes(frame: Doubles) -> str:
    words = (_WORDS[best] for best in (_DIRECTIONS @ frame).argmax(axis=0))
    roughly = "" if np.abs(frame).max(axis=0).min() > _ALIGNED else "roughly "
    return roughly + ", ".join(f"{axis} {word}" for axis, word in zip("xyz", words, strict=True))


def is_left_handed(frame: Doubles) -> bool:
    return bool(np.linalg.det(frame) < 0)


class View(NamedTuple):
    """How a grid's pixels relate to its points."""

    frame: Doubles
    """Right and down are the image's own."""
    knows_away: bool
    """Only perspective tells which side the camera was on."""
    is_projection: bool = True


def fit_view(points: Doubles, pixels: Doubles) -> View | None:
    """Fits a projective camera to the points. None if they are too few or too flat to show one."""
    if len(points) < _FEWEST_POINTS:
        return None
    xyz = points - median(points)
    reach = np.linalg.norm(xyz, axis=1)
    radius = median(reach)
    if radius == 0:
        return None
    xyz /= radius
    weights = radius / np.maximum(reach, radius)  # so that a stray point has no leverage
    homogeneous = np.column_stack([xyz, np.ones(len(xyz))])
    spreads = np.linalg.svd(homogeneous * weights[:, None], compute_uv=False)
    if spreads[-1] < 1e-3 * spreads[0]:
        return None
    uv = pixels - pixels.mean(axis=0)
    uv /= np.sqrt(np.mean(uv**2))

    # Linear in the camera: u (1 + away · p) = right · p + u0, and the same for v.
    system = np.zeros((len(uv), 2, 11))
    system[:, 0, :4] = system[:, 1, 4:8] = homogeneous
    system[:, :, 8:] = -uv[:, :, None] * xyz[:, None]
    rows, trust = system.reshape(-1, 11), weights**2
    for _ in range(4):
        weighted = rows.T * np.repeat(trust, 2)
        camera = np.linalg.solve(weighted @ rows + 1e-12 * np.eye(11), weighted @ uv.ravel())
        misses = np.linalg.norm((rows @ camera).reshape(-1, 2) - uv, axis=1) * weights
        miss = median(misses) + 1e-5
        if misses.max() < _EXACT:
            break
        trust = weights**2 / (1 + (misses / (3 * miss)) ** 2)

    right, down, away = camera[:3], camera[4:7], camera[8:]
    ray = np.cross(right, down)
    if miss > _WORST_PROJECTION or not ray.any():
        return View(np.eye(3), knows_away=False, is_projection=False)
    convergence = np.mean(np.abs(xyz @ away) * weights)
    along_ray = abs(away @ ray) > 0.6 * np.linalg.norm(away) * np.linalg.norm(ray)
    knows_away = bool(along_ray and convergence > max(4 * miss, 5e-4))
    basis, lengths = np.linalg.qr(np.column_stack([away if knows_away else ray, right, down]))
    frame = (basis * np.where(np.diag(lengths) < 0, -1, 1)).T[[1, 2, 0]]
    return View(frame.round() + 0.0 if np.abs(frame).max(axis=1).min() > _ALIGNED else frame, knows_away)


def raster_frame(cloud: Doubles | Floats) -> Doubles | None:
    """The frame of a cloud that still lists a depth image's pixels, row by row, with the camera at the origin."""
    with np.errstate(all="ignore"):
        middle = cloud[max(len(cloud) // 2 - 10_000, 0) :][:20_000]
        middle = middle[measured(middle)]
        across, down = np.diff(middle[:, :2] / np.abs(middle[:, 2:]), axis=0).T
    if len(across) < _FEWEST_POINTS:
        return None
    step = median(across)
    new_row = across < -3 * step
    if not (step > 0 and new_row.sum() > 5 and np.mean(np.abs(down[~new_row]) < step / 2) > 0.95):
        return None
    signs = np.sign([1, float(median(down[new_row])), float(median(middle[:, 2]))])
    return np.diag(signs) if abs(signs.prod()) == 1 else None


def is_plainly_mirrored(frame: Doubles) -> bool:
    """Whether x runs down the image or to its left: no convention has that, but transposing or flipping does."""
    return bool(abs(frame[1, 0]) == 1 or frame[0, 0] == -1)


def unmirrored(frame: Doubles) -> Doubles:
    """The right-handed frame that a left-handed one would be, had the image not been transposed or flipped."""
    if abs(frame[1, 0]) == 1:
        return frame[[1, 0, 2]]
    return np.diag([-1.0, 1, 1] if frame[0, 0] == -1 else [1.0, -1, 1]) @ frame


def arranged(grid: Floats, frame: Doubles, view: View) -> tuple[Floats, str]:
    """Makes the columns run along the frame's right and the rows down, and says what that took."""
    turn = view.frame[:2] @ frame[:2].T
    changes = []
    if abs(turn[0, 1]) > abs(turn[0, 0]):
        grid, turn = grid.swapaxes(0, 1), turn[::-1]
        changes.append("transposed")
    for axis, name in enumerate(("columns", "rows")):
        if turn[axis, axis] < 0:
            grid = np.flip(grid, 1 - axis)
            changes.append(f"{name} reversed")
    return np.ascontiguousarray(grid), ", ".join(changes)
