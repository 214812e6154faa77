"""The still world, and how it looks to a thermal camera or a lidar."""

from dataclasses import dataclass

import numpy as np

from gasleak_ros.camera.lens import Lens
from gasleak_ros.locate.pose import Pose
from gasleak_ros.simulate.randomness import sample_tile
from gasleak_ros.simulate.solids import (
    NEAR_PLANE_M,
    Capsule,
    hit_capsule,
    image_window,
    maybe_in_view,
)

DRAWN_WITHIN_M = 12.0


@dataclass
class View:
    """Images (height, width) of the world before gas and the sensor change it."""

    kelvin: np.ndarray
    depth_m: np.ndarray
    backdrop: np.ndarray  # the share of each pixel that no solid covers

    def copy(self) -> "View":
        return View(self.kelvin.copy(), self.depth_m.copy(), self.backdrop.copy())


@dataclass(frozen=True)
class Scene:
    """A box whose x axis runs along the tunnel, z up. Outdoors, the box is the sky and ground."""

    low_m: np.ndarray
    high_m: np.ndarray
    air_k: float
    wall_k: np.ndarray  # a repeating tile
    texel_m: float
    wall_k_per_m_height: float
    eye_height_m: float
    haze_per_m: float
    solids: list[Capsule]
    solid_texture: np.ndarray

    def render(self, eye: Pose, lens: Lens, rays: np.ndarray) -> View:
        """`rays` is `pixel_rays(lens)`, which callers keep between frames."""
        depth_m, (x, y, z) = self._hit_walls(eye, rays)
        # y + z unrolls walls, floor and ceiling into one sheet; x + y serves the end walls too.
        kelvin = sample_tile(self.wall_k, (x + y) / self.texel_m, (y + z) / self.texel_m)
        kelvin += float(self.wall_k_per_m_height) * (z - float(self.eye_height_m))
        view = View(self._hazed(kelvin, depth_m), depth_m, np.ones_like(depth_m))
        for solid in maybe_in_view(self._near(eye), eye, lens):
            self.paint(view, solid, eye, lens, rays)
        return view

    def paint(self, view: View, solid: Capsule, eye: Pose, lens: Lens, rays: np.ndarray) -> None:
        window = image_window(solid, eye, lens)
        if window is None:
            return
        hit = hit_capsule(solid, eye, rays[:, window[0], window[1]])
        depth_m = np.maximum(hit.distance, NEAR_PLANE_M)
        inside_px = (float(solid.radius_m) - hit.miss_m) * float(lens.fx) / depth_m
        cover = np.clip(inside_px + 0.5, 0, 1)
        cover *= (hit.distance > NEAR_PLANE_M) & (depth_m < view.depth_m[window])
        kelvin = float(solid.kelvin) + float(solid.rim_k) * (1 - hit.facing)
        if solid.texture_k:
            grain = sample_tile(self.solid_texture, hit.along_m * 120, hit.miss_m * 120)
            kelvin += float(solid.texture_k) * grain
        view.kelvin[window] += cover * (self._hazed(kelvin, depth_m) - view.kelvin[window])
        view.backdrop[window] *= 1 - cover
        np.copyto(view.depth_m[window], depth_m, where=cover > 0.5)

    def distances_m(self, eye: Pose, rays: np.ndarray) -> np.ndarray:
        """How far unit rays (3, n) travel."""
        distance_m, _ = self._hit_walls(eye, rays)
        for solid in self._near(eye):
            hit = hit_capsule(solid, eye, rays)
            struck = (hit.facing > 0) & (hit.distance > 0) & (hit.distance < distance_m)
            distance_m[struck] = hit.distance[struck]
        return distance_m

    def _near(self, eye: Pose) -> list[Capsule]:
        x_m = eye.translation_m[0]
        return [
            solid
            for solid in self.solids
            if min(solid.start_m[0], solid.end_m[0]) - DRAWN_WITHIN_M < x_m
            and x_m < max(solid.start_m[0], solid.end_m[0]) + DRAWN_WITHIN_M
        ]

    def _hit_walls(self, eye: Pose, rays: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        origin = eye.translation_m.tolist()
        heading = np.tensordot(eye.rotation.astype(np.float32), rays, 1)
        nearness = np.zeros(rays.shape[1:], np.float32)
        for wall_m in (self.low_m.tolist(), self.high_m.tolist()):
            for axis in range(3):
                np.maximum(nearness, heading[axis] / (wall_m[axis] - origin[axis]), out=nearness)
        distance = 1 / nearness
        return distance, [origin[axis] + heading[axis] * distance for axis in range(3)]

    def _hazed(self, kelvin: np.ndarray, depth_m: np.ndarray) -> np.ndarray:
        air_k = float(self.air_k)
        return air_k + (kelvin - air_k) * np.exp(-float(self.haze_per_m) * depth_m)


def pixel_rays(lens: Lens) -> np.ndarray:
    """The ray (3, height, width) at depth 1 through each pixel."""
    row, column = np.indices((lens.height, lens.width))
    x, y = (column - lens.cx) / lens.fx, (row - lens.cy) / lens.fy
    return np.array([x, y, np.ones_like(x)], np.float32)
