"""A leak's place, with its uncertainty."""

from dataclasses import dataclass

import numpy as np

from gasleak_ros.locate.pose import Pose
from gasleak_ros.locate.ranging import Depth


@dataclass(frozen=True)
class Position:
    frame: str
    xyz_m: np.ndarray
    covariance_m2: np.ndarray

    @property
    def sigma_m(self) -> float:
        """The standard deviation along the least certain direction."""
        return float(np.sqrt(np.linalg.eigvalsh(self.covariance_m2)[-1]))

    def sigmas_from(self, other: "Position") -> float:
        """The Mahalanobis distance; infinite between different frames."""
        if self.frame != other.frame:
            return np.inf
        apart_m = self.xyz_m - other.xyz_m
        spread = self.covariance_m2 + other.covariance_m2
        return float(np.sqrt(apart_m @ np.linalg.solve(spread, apart_m)))


def place(
    frame: str, camera: Pose, ray: np.ndarray, ray_sigma: float, depth: Depth, pose_sigma_m: float
) -> Position:
    """The point at `depth` on `ray`, whose x and y are each uncertain by `ray_sigma`."""
    across = (ray_sigma * depth.metres) ** 2 * np.diag([1, 1, 0])
    covariance = across + depth.sigma_m**2 * np.outer(ray, ray)
    covariance = camera.rotation @ covariance @ camera.rotation.T + pose_sigma_m**2 * np.eye(3)
    return Position(frame, camera.apply(ray * depth.metres), covariance)
