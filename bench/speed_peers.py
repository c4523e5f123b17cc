"""Each kernel's job done with other libraries. Whatever a caller could prepare once is prepared outside the timing."""

from collections.abc import Callable

import cv2
import numpy as np
import open3d
import small_gicp
import spams

cv2.setNumThreads(1)
Job = Callable[[], np.ndarray]


def opencv_pits(depth: np.ndarray, pattern: np.ndarray) -> Job:
    reach = np.abs(pattern).max()
    element = np.zeros((2 * reach + 1,) * 2, np.uint8)
    element[pattern[:, 1] + reach, pattern[:, 0] + reach] = 1
    filled = np.nan_to_num(depth, nan=-1e9)
    return lambda: cv2.findNonZero((depth >= cv2.dilate(filled, element)).view(np.uint8)).reshape(-1, 2)


def opencv_shape_index(points: np.ndarray, window: int = 7) -> Job:
    """Takes the pixels for a regular grid, and gives NaN beside holes."""
    middle = np.nanmedian(points[..., 2])
    pitch = np.nanmedian(np.diff(points[..., 1], axis=0))
    t = (np.arange(window) - window // 2) * pitch
    bend = t**2 - np.mean(t**2)
    mean, slope, bend = np.float32([np.ones(window) / window, t / (t @ t), 2 * bend / (bend @ bend)])
    filters = [(slope, mean), (mean, slope), (bend, mean), (slope, slope), (mean, bend)]

    def job() -> np.ndarray:
        depth = points[..., 2] - middle
        p, q, r, s, t = (cv2.sepFilter2D(depth, -1, *pair) for pair in filters)
        e, g = 1 + p * p, 1 + q * q
        half_sum = 0.5 * (g * r + e * t) - p * q * s
        half_gap = np.sqrt(np.abs(half_sum * half_sum - (e + g - 1) * (r * t - s * s)))
        return 0.5 + np.arctan2(half_sum, half_gap) / np.float32(np.pi)

    return job


def open3d_cloud(points: np.ndarray) -> open3d.geometry.PointCloud:
    return open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points.astype(float)))


def open3d_covariances(points: np.ndarray, radius: float) -> Job:
    cloud, search = open3d_cloud(points), open3d.geometry.KDTreeSearchParamRadius(radius)
    return lambda: open3d.geometry.PointCloud.estimate_point_covariances(cloud, search)


def open3d_icp(source: np.ndarray, target: np.ndarray, iterations: int) -> Job:
    registration = open3d.pipelines.registration
    clouds = [open3d_cloud(np.pad(points, ((0, 0), (0, 1)))) for points in (source, target)]
    criteria = registration.ICPConvergenceCriteria(0, 0, iterations)
    return lambda: registration.registration_icp(*clouds, 1e3, criteria=criteria).transformation[:2, [0, 1, 3]]


def small_gicp_icp(source: np.ndarray, target: np.ndarray, iterations: int) -> Job:
    moving, fixed = (small_gicp.PointCloud(np.pad(points, ((0, 0), (0, 1)))) for points in (source, target))
    options = {"max_correspondence_distance": 1e3, "max_iterations": iterations, "translation_epsilon": 0}

    def job() -> np.ndarray:
        result = small_gicp.align(fixed, moving, small_gicp.KdTree(fixed), registration_type="ICP", **options)
        return result.T_target_source[:2, [0, 1, 3]]

    return job


class NumpyDalm:
    """Yang et al.'s updates and constants, in float32, factorised once. Probes that converge leave the batch."""

    def __init__(self, dictionary: np.ndarray) -> None:
        self.atoms = np.ascontiguousarray(dictionary * np.float32(np.sqrt(0.5)))
        gram = self.atoms.astype(float) @ self.atoms.T + 0.5 * np.eye(len(dictionary))
        self.inverse = np.linalg.inv(gram).astype(np.float32)

    def solve(self, probes: np.ndarray) -> np.ndarray:
        atoms, count, half = self.atoms, self.atoms.shape[1], np.float32(np.sqrt(0.5))
        beta = np.abs(probes * half).mean(axis=0)
        c = probes * half / beta
        solution, w, u = np.zeros((3, count + len(atoms), probes.shape[1]), np.float32)
        live = np.arange(probes.shape[1])
        while len(live):
            z = np.clip(u + w, -1, 1)
            v = z - w
            y = self.inverse @ (atoms @ v[:count] + half * v[count:] + c)
            u = np.concatenate([atoms.T @ y, half * y])
            step = u - z
            done = (step * step).sum(axis=0) < 1e-6 * (w * w).sum(axis=0)
            if done.any():
                # Until an atom reaches its bound w stands still, which with thousands of atoms passes for convergence.
                done &= np.abs(z[:count]).max(axis=0) == 1
            w += step
            if done.any():
                solution[:, live[done]] = w[:, done]
                live, w, u, c = live[~done], w[:, ~done], u[:, ~done], c[:, ~done]
        return solution[:count] * beta


class SpamsLasso:
    """LARS on [A, I], with the Gram matrix computed once and a penalty small enough for DALM's objective."""

    PENALTY = 1e-3

    def __init__(self, dictionary: np.ndarray) -> None:
        self.count = dictionary.shape[1]
        self.basis = np.hstack([dictionary, np.eye(len(dictionary), dtype=np.float32)])
        self.gram = np.asfortranarray(self.basis.T @ self.basis)

    def solve(self, probes: np.ndarray) -> np.ndarray:
        products = np.asfortranarray(self.basis.T @ probes)
        weights = spams.lasso(np.asfortranarray(probes), Q=self.gram, q=products, lambda1=self.PENALTY, numThreads=1)
        return weights[: self.count].toarray()
