"""A leak's place, with its uncertainty."""

from dataclasses import dataclass

import numpy as np

from gasleak_ros.locate.pose import Pose
from gasleak_ros.locate.ranging import Depth

# Nearer than the first, two places are one hole; past the second never; between, sigmas decide.
SAME_HOLE_M = (0.25, 1.0)
SAME_HOLE_SIGMAS = 3.0
AGREE_M = 0.15
MIN_BASELINE_M = 0.15
MIN_RANGE_M = 0.3
MAX_SIGMA_PER_RANGE = 0.25
# However many there are, the bearings of one pass err as this many independent ones would.
INDEPENDENT_BEARINGS = 2


@dataclass(frozen=True)
class Position:
    frame: str
    xyz_m: np.ndarray
    covariance_m2: np.ndarray

    @property
    def sigma_m(self) -> float:
        """The standard deviation along the least certain direction."""
        return float(np.sqrt(np.linalg.eigvalsh(self.covariance_m2)[-1]))

    def is_same_hole(self, other: "Position") -> bool:
        apart_m = np.linalg.norm(self.xyz_m - other.xyz_m)
        if self.frame != other.frame or apart_m > SAME_HOLE_M[1]:
            return False
        return bool(apart_m < SAME_HOLE_M[0]) or self.sigmas_from(other) < SAME_HOLE_SIGMAS

    def sigmas_from(self, other: "Position") -> float:
        """The Mahalanobis distance."""
        apart_m = self.xyz_m - other.xyz_m
        spread = self.covariance_m2 + other.covariance_m2
        return float(np.sqrt(apart_m @ np.linalg.solve(spread, apart_m)))


@dataclass(frozen=True)
class Bearing:
    """One sight of the source from a known pose."""

    camera: Pose
    ray: np.ndarray  # in the optical frame, at depth 1
    ray_sigma: float  # of its x and of its y
    depth: Depth | None


def from_ranges(bearings: list[Bearing]) -> tuple[np.ndarray, np.ndarray] | None:
    """A point and its covariance, from the bearings that have a depth."""
    points, covariances = [], []
    for one in bearings:
        if one.depth:
            across = (one.ray_sigma * one.depth.metres) ** 2 * np.diag([1, 1, 0])
            covariance = across + one.depth.sigma_m**2 * np.outer(one.ray, one.ray)
            covariances.append(one.camera.rotation @ covariance @ one.camera.rotation.T)
            points.append(one.camera.apply(one.ray * one.depth.metres))
    if not points:
        return None
    # The weighted medoid outlasts someone walking through the lidar's beams.
    weights = 1 / np.trace(covariances, axis1=1, axis2=2)
    apart_m = np.linalg.norm(np.array(points)[:, None] - points, axis=2)
    weights = weights / (1 + (apart_m[np.argmin(apart_m @ weights)] / AGREE_M) ** 2) ** 2
    # Sights of one plume err alike, so their number does not shrink the covariance.
    return np.average(points, 0, weights), np.average(covariances, 0, weights)


def triangulate(bearings: list[Bearing]) -> tuple[np.ndarray, np.ndarray] | None:
    """A point and its covariance, where rays from along the path cross; None with no baseline."""
    origins = np.array([one.camera.translation_m for one in bearings])
    rays = np.array([one.camera.rotation @ one.ray for one in bearings])
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    if np.linalg.norm(np.ptp(origins, axis=0)) < MIN_BASELINE_M:
        return None
    across = np.eye(3) - rays[:, :, None] * rays[:, None, :]
    ray_sigmas = np.array([one.ray_sigma for one in bearings])
    weights = ray_sigmas**-2
    for _ in range(3):
        information = np.einsum("n,nij->ij", weights, across) + 1e-9 * np.eye(3)
        point = np.linalg.solve(information, np.einsum("n,nij,nj->i", weights, across, origins))
        ranges_m = np.einsum("ni,ni->n", point - origins, rays)
        if ranges_m.min() < MIN_RANGE_M:
            return None
        miss_m = np.linalg.norm(np.einsum("nij,nj->ni", across, point - origins), axis=1)
        weights = 1 / ((ray_sigmas * ranges_m) ** 2 + miss_m**2 / 4)
    covariance = np.linalg.inv(information) * len(bearings) / INDEPENDENT_BEARINGS
    if np.trace(covariance) > (MAX_SIGMA_PER_RANGE * ranges_m[-1]) ** 2:
        return None
    return point, covariance
