"""Training scans, from a wider range of sensors and poses than the benchmark sets have."""

from dataclasses import dataclass

import numpy as np
from bench.simulator.scanner import LEFT_VIEW, Camera, Conditions, add_earring, add_hair, measure, rasterise
from bench.train.occluders import add_drape, add_jewel, clutter
from bench.train.people import Subject, Warp, moved, outline, rigid_fit
from scipy.spatial.transform import Rotation

COUNTS_PER_MM = 20
EAR_WINDOW_MM = 112
SCENE_WINDOW_MM = 300


@dataclass(frozen=True)
class Sensor:
    pixel_mm: float
    distance_mm: float
    blur_mm: float
    noise_mm: float
    shadow_degrees: float
    drift_mm: float

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Sensor":
        """A laser scanner, a close depth camera, or one that barely resolves the ear."""
        kind = rng.choice(3, p=[0.5, 0.33, 0.17])
        ranges = [
            [(0.5, 0.9), (700, 2300), (0.25, 0.65), (0.03, 0.45), (0, 16), (0, 1.3)],
            [(0.55, 1.2), (220, 600), (0.7, 1.5), (0.15, 0.75), (0, 7), (0, 0.2)],
            [(0.9, 2.0), (250, 900), (1.5, 3.2), (0.2, 1.0), (0, 5), (0, 0.2)],
        ][kind]
        return cls(*(float(rng.uniform(*bounds)) for bounds in ranges))

    def camera(self, window_mm: float) -> Camera:
        size = int(window_mm / self.pixel_mm)
        return Camera(size, size, self.distance_mm / self.pixel_mm)

    def measure(self, depth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Depth in counts, 0 where missing."""
        how = Conditions(blur=self.blur_mm, noise=self.noise_mm, shadow=self.shadow_degrees)
        measured = measure(depth, self.pixel_mm, how, rng)
        if rng.random() < 0.1:
            measured = np.round(measured)
        return np.nan_to_num(measured * COUNTS_PER_MM).round().astype(np.uint16)


@dataclass
class Capture:
    counts: np.ndarray
    focal: float
    pixel_mm: float
    occluded: np.ndarray | None = None
    """Packed bits: the pixels on hair or jewellery."""
    pose: np.ndarray | None = None
    """T_scan_ear, with the origin in the middle of the pinna. None if there is no ear."""
    landmarks: np.ndarray | None = None
    """The pit, then the outline, in the ear's frame."""
    other_ear: bool = False
    """Whether this is the person's right ear, mirrored."""


def _cover(
    depth: np.ndarray, pinna: np.ndarray, on_head: np.ndarray, pixel_mm: float, rng: np.random.Generator
) -> np.ndarray:
    occluded = np.zeros(depth.shape, bool)
    if rng.random() < 0.85:
        share = rng.uniform(0.03, 0.5) if rng.random() < 0.35 else 0.0
        depth[:], occluded = add_hair(depth, on_head, pinna, share, pixel_mm, rng)
    for add, chance in ((add_drape, 0.15), (add_jewel, 0.12)):
        if rng.random() < chance and pinna.any():
            occluded |= add(depth, pinna, pixel_mm, rng)
    return occluded


def capture(
    subject: Subject, sensor: Sensor, window_mm: float, angles: np.ndarray, rng: np.random.Generator
) -> Capture:
    """`angles` are yaw, pitch and roll in degrees."""
    head = Warp.random(((1 / 15, 1),), 0.008, rng.uniform(0.15, 0.5), rng)(subject.head)
    rotation = Rotation.from_euler("yxz", angles, degrees=True).as_matrix() @ LEFT_VIEW
    pit = head.vertices[head.pit]
    aim = head.vertices[head.pinna].mean(axis=0) if window_mm == EAR_WINDOW_MM else pit + np.array([-50, 0, 15])
    place = np.array([0, 0, sensor.distance_mm])
    points = (head.vertices - aim) @ rotation.T
    points += points[:, 1:2] / 60 * rng.normal(0, sensor.drift_mm, 3) + place

    camera = sensor.camera(window_mm)
    depth, face = rasterise(points, head.triangles, camera)
    pinna = (face >= 0) & head.pinna[head.triangles[face, 0]]
    seen = camera.unproject(depth)
    on_head = (seen - np.float32(place)) @ np.float32(rotation) + np.float32(aim - pit)
    occluded = _cover(depth, pinna, on_head, sensor.pixel_mm, rng)
    if rng.random() < 0.2:
        before = depth.copy()
        add_earring(
            depth, camera.project(points[head.pinna][head.vertices[head.pinna, 1].argmin()]), sensor.pixel_mm, rng
        )
        occluded |= depth < before
    off_pit = seen[..., :2] - np.float32(points[head.pit, :2])
    depth[(np.hypot(off_pit[..., 0], off_pit[..., 1]) < rng.uniform(-3, 5)) & ~occluded] = np.nan

    pose = rigid_fit(subject.anchor_places[::8], points[subject.anchors[::8]])
    to_ear = np.linalg.inv(pose)
    pinna_points = moved(to_ear, points[head.pinna])
    landmarks = np.vstack([moved(to_ear, points[head.pit]), outline(pinna_points)]).astype(np.float32)
    return Capture(sensor.measure(depth, rng), camera.focal, sensor.pixel_mm, np.packbits(occluded), pose, landmarks)


def ear_window(subject: Subject, rng: np.random.Generator) -> Capture:
    angles = np.clip(rng.standard_normal(3) * [12, 9, 14] * rng.choice([0.7, 1.6]), -45, 45)
    return capture(subject, Sensor.random(rng), EAR_WINDOW_MM, angles, rng)


def _scene_sensor(rng: np.random.Generator) -> Sensor:
    sensor = Sensor.random(rng)
    return Sensor(max(sensor.pixel_mm, 1.4), 1000, sensor.blur_mm, sensor.noise_mm, sensor.shadow_degrees, 0)


def head_scene(subject: Subject, earless: bool, rng: np.random.Generator) -> Capture:
    """A whole head, from as far round as the right ear stays out of sight."""
    reach = [45, 30, 40] if earless or rng.random() < 0.5 else [100, 70, 40]
    scene = capture(subject, _scene_sensor(rng), SCENE_WINDOW_MM, rng.uniform(-1, 1, 3) * reach, rng)
    if earless:
        scene.pose = scene.landmarks = None
    return scene


def clutter_scene(rng: np.random.Generator) -> Capture:
    sensor = _scene_sensor(rng)
    camera = sensor.camera(SCENE_WINDOW_MM)
    depth = sensor.distance_mm + clutter((camera.height, camera.width), sensor.pixel_mm, rng)
    return Capture(sensor.measure(depth, rng), camera.focal, sensor.pixel_mm)
