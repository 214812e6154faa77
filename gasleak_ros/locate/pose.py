"""Rigid transforms."""

from dataclasses import dataclass, field

import cv2
import numpy as np

# A camera's x right, y down and z ahead, in a body's x ahead, y left and z up.
OPTICAL_IN_BODY = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])


@dataclass(frozen=True)
class Pose:
    """A child frame within its parent: `apply` takes child coordinates to the parent's."""

    rotation: np.ndarray = field(default_factory=lambda: np.eye(3))
    translation_m: np.ndarray = field(default_factory=lambda: np.zeros(3))

    @classmethod
    def from_quaternion(cls, xyzw: np.ndarray, translation_m: np.ndarray) -> "Pose":
        # Through OpenCV, as importing SciPy's Rotation would slow every start.
        sine = np.linalg.norm(xyzw[:3]) + 1e-300
        return cls(cv2.Rodrigues(xyzw[:3] / sine * 2 * np.arctan2(sine, xyzw[3]))[0], translation_m)

    def apply(self, points: np.ndarray) -> np.ndarray:
        """Transform points of shape (..., 3)."""
        return points @ self.rotation.T + self.translation_m

    def equals(self, other: "Pose") -> bool:
        return np.array_equal(self.rotation, other.rotation) and np.array_equal(
            self.translation_m, other.translation_m
        )

    def inverse(self) -> "Pose":
        return Pose(self.rotation.T, -self.rotation.T @ self.translation_m)

    def __matmul__(self, inner: "Pose") -> "Pose":
        return Pose(self.rotation @ inner.rotation, self.apply(inner.translation_m))
