"""One seeded recording: a place, its leaks, a camera, and the truth about them."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from gasleak_ros.camera.frame import CAMERA_FRAME, Frame
from gasleak_ros.camera.lens import Lens
from gasleak_ros.camera.profile import ZERO_CELSIUS_K, load_profile
from gasleak_ros.errors import InputError
from gasleak_ros.locate.pose import Pose
from gasleak_ros.simulate import distractors
from gasleak_ros.simulate.column import render_column_ppm_m
from gasleak_ros.simulate.conditions import Conditions
from gasleak_ros.simulate.jet import Hole, Mixing
from gasleak_ros.simulate.layout import Site, X, Z, build_tunnel, build_yard
from gasleak_ros.simulate.plume import Draught, Plume, Turbulence
from gasleak_ros.simulate.randomness import Wander, either_sign, log_uniform
from gasleak_ros.simulate.scene import View, pixel_rays
from gasleak_ros.simulate.sensor import Sensor
from gasleak_ros.simulate.video_output import VideoOutput

SENSOR_WIDTH_MM = 7.68
OPTICAL_IN_BODY = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
HOLE_SPACING_M = 0.4


@dataclass(frozen=True)
class Shot:
    frame: Frame
    sources: np.ndarray  # (leaks, 3): each hole's pixel x and y, and its depth in metres
    gas_k: np.ndarray  # (height, width): what the gas added to each pixel, free of noise


class Scenario:
    """The same seed and conditions give the same frames. `shots` can be run once."""

    def __init__(self, seed: int, conditions: Conditions, duration_s: float) -> None:
        rng = np.random.default_rng(seed)
        self.seed, self.conditions, self.duration_s = seed, conditions, duration_s
        self.profile = load_profile(conditions.camera)
        width, height = conditions.width, conditions.height
        focal_px = rng.uniform(*conditions.lens_mm) / SENSOR_WIDTH_MM * width
        self.lens = Lens.centred(width, height, focal_px)
        self.air_c = rng.uniform(5, 35)
        sign = -1 if conditions.outdoors and rng.random() < 0.7 else either_sign(rng)
        self.contrast_k = rng.uniform(*conditions.contrast_k) * (
            sign if conditions.either_sign else 1
        )

        self._side = either_sign(rng)
        yaw_deg = self._side * rng.uniform(80 if conditions.outdoors else 30, 90)
        angles_deg = [yaw_deg, rng.uniform(-12, 10), rng.normal(0, 2)]
        body = Rotation.from_euler("ZYX", angles_deg, degrees=True).as_matrix()
        self.mount = Pose(body @ OPTICAL_IN_BODY, rng.uniform(0.7, 1.4) * Z)
        shake_rad = rng.uniform(*conditions.vibration_mrad) / 1000
        self._shake_rad = Wander(rng, shake_rad * np.array([0.6, 0.6, 0.3]), (0.04, 1.5))

        # A place without a leak is laid out around a sound pipe in the same way.
        holes = self._draw_holes(rng, max(conditions.leaks, 1))
        site = Site(
            self.mount.translation_m,
            self._side,
            self.air_c + ZERO_CELSIUS_K,
            self.contrast_k,
            holes,
            conditions.speed_m_s * duration_s,
        )
        self.scene = (build_yard if conditions.outdoors else build_tunnel)(rng, site)
        self.holes = holes[: conditions.leaks]
        draught, ambient_m_s = self._draw_draught(rng)
        self.draught_m_s = draught.mean_m_s
        self._plumes = [
            Plume(rng, hole, draught, _draw_mixing(rng, ambient_m_s), Turbulence.random(rng))
            for hole in self.holes
        ]

        # The canvas is larger than the image, so that vibration has something to bring into view.
        self._margin_px = 2 + int(2 * shake_rad * focal_px)
        self._canvas = Lens.centred(*(s + 2 * self._margin_px for s in (width, height)), focal_px)
        self._rays = pixel_rays(self._canvas)
        self._still = self.scene.render(self.mount, self._canvas, self._rays)
        range_m = float(np.linalg.norm(holes[0].xyz_m - self.mount.translation_m))
        stage = distractors.Stage(
            self.scene, self.mount, self._canvas, self._rays, self._still, draught, range_m
        )
        kinds = distractors.OUTDOORS if conditions.outdoors else distractors.IN_TUNNELS
        chosen = rng.integers(len(kinds), size=conditions.distractors)
        self._distractors = [kinds[index](rng, stage) for index in sorted(chosen)]
        self.sensor = Sensor(rng, conditions, self.profile)
        self.video = VideoOutput(rng, conditions) if conditions.bits == 8 else None

    def base_pose(self, time_s: float) -> Pose:
        """The robot in the tunnel's frame."""
        return Pose(translation_m=self.conditions.speed_m_s * time_s * X)

    def shots(self) -> Iterator[Shot]:
        shot = None
        for index in range(round(self.duration_s * self.conditions.fps)):
            time_s = index / self.conditions.fps
            if shot is None or not self.sensor.frozen(time_s):
                shot = self._expose(time_s)
            yield replace(shot, frame=Frame(round(time_s * 1e9), shot.frame.pixels, CAMERA_FRAME))

    def _expose(self, time_s: float) -> Shot:
        eye = self.base_pose(time_s) @ self.mount
        if self.conditions.speed_m_s:
            view = self.scene.render(eye, self._canvas, self._rays)
        else:
            view = self._still.copy() if self._distractors else self._still
        for draw in self._distractors:
            draw(view, eye, time_s)
        gas_k = self._gas_k(view, eye, time_s)

        shake = Pose(cv2.Rodrigues(self._shake_rad.at(time_s))[0])
        kelvin = cv2.warpPerspective(
            view.kelvin + gas_k,
            self._canvas.matrix @ shake.rotation @ np.linalg.inv(self.lens.matrix),
            (self.lens.width, self.lens.height),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        pixels = self.sensor.read(kelvin, time_s)
        if self.video:
            pixels = self.video.convert(pixels, time_s)
        holes_m = np.array([hole.xyz_m for hole in self.holes]).reshape(-1, 3)
        seen_m = (eye @ shake).inverse().apply(holes_m)
        inner = slice(self._margin_px, -self._margin_px)
        sources = np.column_stack([self.lens.project(seen_m), seen_m[:, 2]])
        return Shot(Frame(0, pixels), sources, gas_k[inner, inner])

    def _gas_k(self, view: View, eye: Pose, time_s: float) -> np.ndarray:
        if not self._plumes:
            return np.zeros_like(view.kelvin)
        centres_m, sigmas_m, volumes_m3 = [], [], []
        for plume in self._plumes:
            puffs = plume.puffs(time_s)
            centres_m.append(np.clip(puffs.xyz_m, self.scene.low_m, self.scene.high_m))
            sigmas_m.append(puffs.sigma_m)
            past_hole_m = self._side * (puffs.xyz_m[:, 1] - plume.hole.xyz_m[1])
            behind = np.clip((past_hole_m - 0.02) / 0.1, 0, 1)
            volumes_m3.append(puffs.volume_m3[:, None] * np.column_stack([1 - behind, behind]))
        front, back = render_column_ppm_m(
            self._canvas,
            eye.inverse().apply(np.concatenate(centres_m)),
            np.concatenate(sigmas_m),
            np.concatenate(volumes_m3),
        )
        share = self.profile.absorbed_share(front + back * view.backdrop)
        if self._distractors:
            share *= view.depth_m >= self._still.depth_m - 0.15  # someone in front hides the gas
        return share * (float(self.scene.air_k) - view.kelvin)

    def _draw_holes(self, rng: np.random.Generator, count: int) -> list[Hole]:
        conditions = self.conditions
        eye = self.base_pose(self.duration_s / 2) @ self.mount
        size = np.array([self.lens.width, self.lens.height])
        holes: list[Hole] = []
        for attempt in itertools.count():
            if len(holes) == count:
                break
            if attempt > 2000:
                raise InputError(f"{count} leaks do not fit in this view; raise the range")
            pixel = size * (0.5 + conditions.hole_within * rng.uniform(-0.5, 0.5, 2))
            ray = eye.rotation @ self.lens.ray(pixel)
            if self._side * ray[1] < 0.2:
                continue
            depth_m = holes[0].xyz_m[1] / ray[1] if holes else rng.uniform(*conditions.range_m)
            xyz_m = eye.translation_m + ray * depth_m
            # A narrow view cannot hold holes far apart; they close up until they fit.
            spacing_m = HOLE_SPACING_M * min(1, 200 / (attempt + 1))
            if any(np.linalg.norm(xyz_m - hole.xyz_m) < spacing_m for hole in holes):
                continue
            direction = rng.normal(0, 1, 3) + (2 if conditions.outdoors else 0.5) * Z
            direction /= np.linalg.norm(direction)
            opening_m = rng.uniform(*conditions.opening_mm) / 1000
            holes.append(Hole(xyz_m, direction, opening_m, rng.uniform(*conditions.rate_lpm)))
        return holes

    def _draw_draught(self, rng: np.random.Generator) -> tuple[Draught, float]:
        """The air's motion, and the speed at which its small eddies mix a plume."""
        speed_m_s = rng.uniform(*self.conditions.draught_m_s)
        if self.conditions.outdoors:
            bearing = rng.uniform(0, 2 * np.pi)
            mean = speed_m_s * np.array([np.cos(bearing), np.sin(bearing), 0])
            gust = (0.15 + speed_m_s * rng.uniform(0.15, 0.8)) * np.array([1, 1, 0.35])
            periods_s = (0.7, 40.0)
        else:
            mean = either_sign(rng) * speed_m_s * X
            gust = (0.01 + speed_m_s * rng.uniform(0.03, 0.3)) * np.array([1, 0.5, 0.5])
            periods_s = (log_uniform(rng, 0.4, 2), 10.0)
        ambient_m_s = (0.004 + 0.1 * gust[0] + 0.03 * speed_m_s) * log_uniform(rng, 0.4, 2.5)
        return Draught(mean, Wander(rng, gust, periods_s)), ambient_m_s


def _draw_mixing(rng: np.random.Generator, ambient_m_s: float) -> Mixing:
    """Textbook coefficients, spread widely so that no network can rely on one set."""
    spread = log_uniform(rng, 0.75, 1.4)
    return Mixing(
        jet_entrainment=0.08 * spread,
        plume_entrainment=0.12 * spread,
        cross_entrainment=log_uniform(rng, 0.2, 0.8),
        ambient_m_s=ambient_m_s,
        lift_share=rng.uniform(0.6, 1.1),
    )
