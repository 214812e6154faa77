"""The mapping between pixels and rays in the optical frame (x right, y down, z ahead)."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np


@dataclass(frozen=True)
class Lens:
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    @classmethod
    def centred(cls, width: int, height: int, focal_px: float) -> "Lens":
        return cls(width, height, focal_px, focal_px, (width - 1) / 2, (height - 1) / 2)

    @classmethod
    def from_hfov(cls, width: int, height: int, hfov_deg: float) -> "Lens":
        return cls.centred(width, height, width / 2 / math.tan(math.radians(hfov_deg) / 2))

    def resized(self, width: int, height: int) -> "Lens | None":
        """The lens for a binned or enlarged image; None if the shape is another camera's."""
        ratio = width / self.width
        if abs(height - self.height * ratio) > 1:
            return None
        cx, cy = ((centre + 0.5) * ratio - 0.5 for centre in (self.cx, self.cy))
        fx, fy = self.fx * ratio, self.fy * ratio
        return replace(self, width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy)

    @property
    def matrix(self) -> np.ndarray:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1.0]])

    def ray(self, pixel: np.ndarray) -> np.ndarray:
        """The point (3,) at depth 1 that `pixel` (2,) sees."""
        undistort = cv2.fisheye.undistortPoints if self.fisheye else cv2.undistortPoints
        point = np.asarray(pixel, np.float64).reshape(1, 1, 2)
        flat = undistort(point, self.matrix, np.array(self.distortion or (0.0,) * 4))
        return np.append(flat.ravel(), 1.0)

    def project(self, points: np.ndarray) -> np.ndarray:
        """Pixels (..., 2) of points (..., 3) in the undistorted image."""
        return points[..., :2] / points[..., 2:] * (self.fx, self.fy) + (self.cx, self.cy)
