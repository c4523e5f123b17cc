import numpy as np
from scipy.optimize import linprog


def pit_candidates(depth, pattern):
    reach = np.abs(pattern).max()
    padded = np.pad(depth, reach, constant_values=np.nan)
    deeper, nearer = np.zeros((2, *depth.shape), bool)
    for x, y in pattern + reach:
        sample = padded[y : y + depth.shape[0], x : x + depth.shape[1]]
        deeper |= sample > depth
        nearer |= sample < depth
    return np.argwhere(nearer & ~deeper)[:, ::-1]


def icp2d(source, target, iterations, max_distance=np.inf):
    """The rotation, translation and RMSE after exactly `iterations` steps."""

    def pairs(rotation, translation):
        distances = np.linalg.norm((source @ rotation.T + translation)[:, None] - target, axis=2)
        kept = distances.min(axis=1) <= max_distance
        return source[kept], target[distances.argmin(axis=1)[kept]]

    rotation, translation = np.eye(2), np.zeros(2)
    for _ in range(iterations):
        a, b = pairs(rotation, translation)
        u, _, vt = np.linalg.svd((b - b.mean(axis=0)).T @ (a - a.mean(axis=0)))
        rotation = u @ np.diag([1, np.linalg.det(u @ vt)]) @ vt
        translation = b.mean(axis=0) - rotation @ a.mean(axis=0)
    a, b = pairs(rotation, translation)
    return rotation, translation, np.sqrt(((a @ rotation.T + translation - b) ** 2).sum(axis=1).mean())


def local_pca(points, radius, centres=None):
    """The feature at each of `centres`; NaN where single precision could not settle it, because two axes are all but
    tied or a point lies on the sphere."""
    points = points.astype(float)
    features = []
    for centre in points if centres is None else centres:
        distances = np.linalg.norm(points - centre, axis=1)
        near = points[distances <= radius]
        near = near - near.mean(axis=0)
        values, axes = np.linalg.eigh(near.T @ near)
        unsettled = np.diff(values).min() < 1e-3 * values[2] or np.abs(distances / radius - 1).min() < 1e-6
        features.append(np.nan if unsettled else np.ptp(near @ axes[:, 2]) - np.ptp(near @ axes[:, 1]))
    return np.array(features)


def shape_index_at(points, x, y, window):
    half = window // 2
    top, left = max(y - half, 0), max(x - half, 0)
    patch = points[top : y + half + 1, left : x + half + 1].astype(float) - points[y, x]
    valid = np.isfinite(patch).all(axis=2)
    v, u = (np.argwhere(valid) - (y - top, x - left)).T
    terms = np.stack([u**0, u, v, u * u / 2, u * v, v * v / 2], axis=1)
    if len(terms) < 6 or np.linalg.matrix_rank(terms) < 6:
        return np.nan
    _, du, dv, duu, duv, dvv = np.linalg.lstsq(terms, patch[valid], rcond=None)[0]
    towards_camera = np.cross(du, dv) * -np.sign(np.cross(du, dv)[2])
    first_form = np.array([[du @ du, du @ dv], [du @ dv, dv @ dv]])
    second_form = np.array([[duu, duv], [duv, dvv]]) @ towards_camera
    k2, k1 = np.sort(np.linalg.eigvals(np.linalg.solve(first_form, second_form)).real)
    return 0.5 - np.arctan2(k1 + k2, k1 - k2) / np.pi


def shape_index(points, window):
    height, width, _ = points.shape
    return np.array([[shape_index_at(points, x, y, window) for x in range(width)] for y in range(height)])


def dalm(basis, probe, iterations):
    """Yang et al.'s three updates, with the kernel's choice of β."""
    beta = 0.4 * np.abs(np.linalg.pinv(basis) @ probe).sum() / len(probe)
    y, w = np.zeros(basis.shape[0]), np.zeros(basis.shape[1])
    for _ in range(iterations):
        z = np.clip(basis.T @ y + w / beta, -1, 1)
        y = np.linalg.solve(basis @ basis.T, basis @ (z - w / beta) + probe / beta)
        w = w - beta * (z - basis.T @ y)
    return w


def least_l1_norm(basis, probe):
    return linprog(np.ones(2 * basis.shape[1]), A_eq=np.hstack([basis, -basis]), b_eq=probe).fun


def shortlist(descriptors, probes, count):
    scores = probes.astype(np.int64) @ descriptors.astype(np.int64).T
    rows = np.argsort(-scores, axis=1, kind="stable")[:, :count]
    return rows, np.take_along_axis(scores, rows, axis=1)
