"""A picture of a detection and its stages, and the ear cut out of its scan."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from earcore.arrays import Doubles, Floats
from earcore.ear import Ear
from earcore.scan import Scan

_HEIGHT = 480
_CAPTION_HEIGHT = 28
_GAP = 8
_BACKGROUND = (24, 26, 32)
_BOX_COLOUR, _PIT_COLOUR = (90, 230, 120), (255, 80, 80)
_DOT_COLOURS = ((255, 200, 40), (70, 190, 255), (240, 110, 240), (255, 255, 255))
_RAMP = np.array([(45, 40, 110), (40, 125, 150), (100, 195, 110), (250, 232, 80)])
_EAR_LOW_MM, _EAR_HIGH_MM = (-18, -48, -40), (45, 38, 20)  # in the ear's frame
_DEPTH_REACH_MM = 45


def cut_out(ear: Ear) -> Floats:
    """The scan's own points on and just round the ear, (N, 3), in the scan's frame."""
    points = ear.scan.points.reshape(-1, 3)
    if ear.pose is not None:
        T_ear_scan = np.linalg.inv(ear.pose)
        local = points @ T_ear_scan[:3, :3].T + T_ear_scan[:3, 3]
        return points.compress(((local > _EAR_LOW_MM) & (local < _EAR_HIGH_MM)).all(axis=1), axis=0)
    left, top, right, bottom = (max(round(edge), 0) for edge in ear.box)
    points = ear.scan.points[top : bottom + 1, left : right + 1].reshape(-1, 3)
    return points.compress(np.abs(points[:, 2] - np.nanmedian(points[:, 2])) < _DEPTH_REACH_MM, axis=0)


def draw_ear(ear: Ear) -> Image.Image:
    """The scan with the pit and box, then a panel for each stage that is an image. Lists of pixels become dots."""
    dots = {name: stage for name, stage in ear.stages.items() if stage.ndim == 2 and stage.shape[1] == 2}
    images = {name: stage for name, stage in ear.stages.items() if stage.ndim == 2 and min(stage.shape) > 4}
    scan_panel = _scan_panel(ear, dots)
    panels = [_captioned(_coloured(stage), name.replace("_", " ")) for name, stage in images.items()]
    rows = [panels[: (len(panels) + 1) // 2], panels[(len(panels) + 1) // 2 :]]
    width = scan_panel.width + max(sum(panel.width + _GAP for panel in row) for row in rows)
    picture = Image.new("RGB", (width, scan_panel.height), _BACKGROUND)
    picture.paste(scan_panel)
    for index, row in enumerate(rows):
        left = scan_panel.width + _GAP
        for panel in row:
            picture.paste(panel, (left, index * panel.height))
            left += panel.width + _GAP
    return picture


def _scan_panel(ear: Ear, dots: dict[str, Doubles]) -> Image.Image:
    points, origin, pixels_per_unit = _as_grid(ear.scan)
    zoom = min(_HEIGHT / points.shape[0], 2 * _HEIGHT / points.shape[1])
    size = max(round(points.shape[1] * zoom), _HEIGHT // 2), _HEIGHT
    panel = Image.new("RGB", size, _BACKGROUND)
    panel.paste(_shaded(points).resize((round(points.shape[1] * zoom), round(points.shape[0] * zoom))))
    pen = ImageDraw.Draw(panel)

    def placed(pixels: object) -> list[list[float]]:
        return list((((np.reshape(np.asarray(pixels), (-1, 2)) - origin) * pixels_per_unit + 0.5) * zoom).tolist())

    for index, (name, pixels) in enumerate(dots.items()):
        colour = _DOT_COLOURS[index % len(_DOT_COLOURS)]
        pen.text((6, 6 + 16 * index), name.replace("_", " "), colour, ImageFont.load_default(13))
        for x, y in placed(pixels):
            pen.ellipse((x - 1.5, y - 1.5, x + 1.5, y + 1.5), colour)
    (left, top), (right, bottom) = placed(ear.box)
    pen.rectangle((left, top, right, bottom), outline=_BOX_COLOUR, width=2)
    for x, y in placed(ear.pit or ()):
        pen.ellipse((x - 5, y - 5, x + 5, y + 5), outline=_PIT_COLOUR, width=2)
    return _captioned(panel, f"{ear.side or 'an'} ear, quality {ear.quality:.2f}")


def _as_grid(scan: Scan) -> tuple[Floats, Doubles, float]:
    """Points on a grid, with the place of its first pixel and its pixels per unit of `Ear.box`."""
    if scan.organised:
        return scan.points, np.zeros(2), 1.0
    from earcore.detectors.model.sources import Cloud, source_of
    from earcore.networks import MapShape

    source = source_of(scan)
    assert isinstance(source, Cloud)
    pitch_mm = float((source.high - source.low)[:2].max()) / 250
    width, height = (int(1.15 * size / pitch_mm) + 8 for size in (source.high - source.low)[:2])
    T_scan_map = np.eye(4)
    T_scan_map[:3, 3] = (source.low + source.high) / 2
    depth = MapShape(height, width, pitch_mm, np.inf, 0).render(source.whole(pitch_mm), T_scan_map)
    y, x = np.indices(depth.shape, np.float32) * np.float32(pitch_mm)
    return np.dstack([x, y, depth]), T_scan_map[:2, 3] - pitch_mm * np.array([width - 1, height - 1]) / 2, 1 / pitch_mm


def _shaded(points: Floats) -> Image.Image:
    """Lit from the upper left."""
    normals = np.cross(np.gradient(points, axis=1), np.gradient(points, axis=0))
    light = normals @ (0.3, 0.4, 0.866) / np.maximum(np.linalg.norm(normals, axis=2), 1e-9)
    grey = (45 + 195 * light.clip(0, 1))[..., None]
    return Image.fromarray(np.where(np.isfinite(grey), grey, _BACKGROUND).astype(np.uint8))


def _coloured(stage: Floats) -> Image.Image:
    values = stage.astype(np.float64)
    known = np.isfinite(values)
    spread = values[known] if known.any() else np.zeros(1)
    low, high = np.percentile(spread, [1, 99])
    knots = np.linspace(
        *((low, high) if high - low > 0.1 * np.ptp(spread) else (spread.min(), spread.max())), len(_RAMP)
    )
    colours = np.dstack([np.interp(values, knots, channel) for channel in _RAMP.T])
    image = Image.fromarray(np.where(known[..., None], colours, _BACKGROUND).astype(np.uint8))
    height = (_HEIGHT - _CAPTION_HEIGHT) // 2
    return image.resize(
        (min(max(round(height * image.width / image.height), 120), 2 * height), height), Image.Resampling.NEAREST
    )


def _captioned(image: Image.Image, caption: str) -> Image.Image:
    panel = Image.new("RGB", (image.width, image.height + _CAPTION_HEIGHT), _BACKGROUND)
    panel.paste(image)
    ImageDraw.Draw(panel).text((4, image.height + 5), caption, (225, 225, 225), ImageFont.load_default(15))
    return panel
