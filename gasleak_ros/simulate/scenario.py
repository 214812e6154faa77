"""One seeded recording: a place, its leaks, a camera, and the truth about them."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from gasleak_ros.camera.frame import CAMERA_FRAME, Frame
from gasleak_ros.camera.lens import Lens
from gasleak_ros.camera.profile import ZERO_CELSIUS_K, load_profile
from gasleak_ros.locate.pose import OPTICAL_IN_BODY, Pose
from gasleak_ros.simulate import distractors, route
from gasleak_ros.simulate.column import render_column_ppm_m
from gasleak_ros.simulate.conditions import Conditions
from gasleak_ros.simulate.layout import Site, X, Z, build_tunnel, build_yard
from gasleak_ros.simulate.plume import Draught, Emitter, Plume, PlumeModel, Turbulence
from gasleak_ros.simulate.randomness import Wander, either_sign
from gasleak_ros.simulate.release import draw_draught, draw_holes, draw_mixing
from gasleak_ros.simulate.scene import View, pixel_rays
from gasleak_ros.simulate.sensor import THERMAL_LAG_S, Sensor
from gasleak_ros.simulate.video_output import VideoOutput

SENSOR_WIDTH_MM = 7.68
IN_SIGHT_M = 10.0
TAKE_SPACING_S = 137.0


@dataclass(frozen=True)
class Shot:
    frame: Frame
    base: Pose  # the robot, in the tunnel
    sources: np.ndarray  # (leaks, 3): each hole's pixel x and y, and its depth in metres
    gas_k: np.ndarray  # (height, width): what the gas added to each pixel, free of noise


class Scenario:
    """The same seed and conditions give the same frames. `shots` can be run once."""

    def __init__(
        self, seed: int, conditions: Conditions, duration_s: float, plume: PlumeModel = Plume
    ) -> None:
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

        self._range_m = rng.uniform(*conditions.range_m)
        # A place without a leak is laid out around a sound pipe in the same way.
        count = max(conditions.leaks, 1)
        eyes = [self.base_pose(duration_s * (n + 0.5) / count) @ self.mount for n in range(count)]
        holes = draw_holes(rng, conditions, self.lens, eyes, self._side, self._range_m)
        length_m = self.base_pose(duration_s).translation_m[0]
        air_k = self.air_c + ZERO_CELSIUS_K
        site = Site(self.mount.translation_m, self._side, air_k, self.contrast_k, holes, length_m)
        self.scene = (build_yard if conditions.outdoors else build_tunnel)(rng, site)
        if conditions.bare:
            self.scene.solids.clear()
        draught, ambient_m_s = draw_draught(rng, conditions)
        self.plumes: list[Emitter] = []
        for index, hole in enumerate(holes[: conditions.leaks]):
            rate_lpm = conditions.exact_lpm[index] if conditions.exact_lpm else hole.rate_lpm
            mixing, eddies = draw_mixing(rng, ambient_m_s), Turbulence.random(rng)
            own_rng = np.random.default_rng(rng.integers(2**32))
            if rate_lpm:
                hole = replace(hole, rate_lpm=rate_lpm)
                self.plumes.append(plume(own_rng, hole, draught, mixing, eddies))
        self.holes = [plume.hole for plume in self.plumes]

        # The canvas is larger than the image, so that vibration has something to bring into view.
        self._margin_px = 2 + int(2 * shake_rad * focal_px)
        self._canvas = Lens.centred(
            width + 2 * self._margin_px, height + 2 * self._margin_px, focal_px
        )
        self._rays = pixel_rays(self._canvas)
        self._rendered: tuple[Pose, View] | None = None
        self._last_eye: tuple[float, Pose] | None = None
        self._distractors = self._draw_distractors(rng, draught)
        self.sensor = Sensor(rng, conditions, self.profile)
        self.video = VideoOutput(rng, conditions) if conditions.bits == 8 else None

    def base_pose(self, time_s: float) -> Pose:
        """The robot in the tunnel's frame, as the conditions would have it drive."""
        return route.base_pose(self.conditions, time_s)

    def looking_back(self) -> Pose:
        """The turn that makes the camera see the same wall as if driving the other way."""
        ahead = self.mount.rotation[:, 2]
        turn_rad = np.pi - 2 * np.arctan2(ahead[1], ahead[0])
        return Pose(Rotation.from_euler("z", turn_rad).as_matrix())

    def shots(self, drive: Callable[[float], Pose | None] | None = None) -> Iterator[Shot]:
        """`drive` gives the robot's pose at each time in place of `base_pose`, and None to end."""
        shot = None
        frames = round(self.duration_s * self.conditions.fps)
        for index in itertools.count() if drive else range(frames):
            time_s = index / self.conditions.fps
            base = (drive or self.base_pose)(time_s)
            if base is None:
                return
            if shot is None or not self.sensor.frozen(time_s):
                shot = self._expose(base, time_s)
            frame = Frame(round(time_s * 1e9), shot.frame.pixels, CAMERA_FRAME)
            yield replace(shot, frame=frame, base=base)

    def _expose(self, base: Pose, time_s: float) -> Shot:
        eye = base @ self.mount
        if self._rendered is None or not eye.equals(self._rendered[0]):
            self._rendered = eye, self.scene.render(eye, self._canvas, self._rays)
        world_s = time_s + TAKE_SPACING_S * self.conditions.take
        view = bare = self._rendered[1]
        for x_m, draw in self._distractors:
            if abs(x_m - eye.translation_m[0]) < IN_SIGHT_M:
                view = bare.copy() if view is bare else view
                draw(view, eye, world_s)
        gas_k = self._gas_k(view, eye, world_s)
        if view is not bare:
            gas_k *= view.depth_m >= bare.depth_m - 0.15  # someone in front hides the gas

        shake = Pose(cv2.Rodrigues(self._shake_rad.at(world_s))[0])
        kelvin = cv2.warpPerspective(
            self._smeared(view.kelvin + gas_k, eye, time_s),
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
        return Shot(Frame(0, pixels), base, sources, gas_k[inner, inner])

    def _smeared(self, kelvin: np.ndarray, eye: Pose, time_s: float) -> np.ndarray:
        """The sensor's lag blurs the picture by as far as it travels in that time."""
        last, self._last_eye = self._last_eye, (time_s, eye)
        if last is None or eye.equals(last[1]):
            return kelvin
        before_m = last[1].inverse().apply(eye.apply(np.array([0, 0, self._range_m])))
        px_s = abs(self.lens.project(before_m)[0] - self.lens.cx) / (time_s - last[0])
        return cv2.GaussianBlur(kelvin, (0, 1), min(px_s * THERMAL_LAG_S, 30) + 0.01)

    def _draw_distractors(
        self, rng: np.random.Generator, draught: Draught
    ) -> list[tuple[float, distractors.Draw]]:
        """Each with the place along the tunnel from which it is seen."""
        conditions = self.conditions
        kinds = distractors.OUTDOORS if conditions.outdoors else distractors.IN_TUNNELS
        if conditions.speed_m_s or conditions.pan_deg_s:
            kinds = tuple(kind for kind in kinds if kind not in distractors.FIXED_IN_THE_IMAGE)
        chosen = [kinds[i] for i in sorted(rng.integers(len(kinds), size=conditions.distractors))]
        drawn = []
        for kind in chosen + [distractors.steam] * conditions.steam_vents:
            eye = self.base_pose(rng.uniform(0, self.duration_s)) @ self.mount
            if aside_m := conditions.distractors_aside_m:
                eye = Pose(translation_m=rng.uniform(-aside_m, aside_m) * X) @ eye
            stage = distractors.Stage(
                self.scene, eye, self._canvas, self._rays, draught, self._range_m
            )
            drawn.append((eye.translation_m[0], kind(rng, stage)))
        return drawn

    def _gas_k(self, view: View, eye: Pose, time_s: float) -> np.ndarray:
        near = [p for p in self.plumes if abs(p.hole.xyz_m - eye.translation_m)[0] < IN_SIGHT_M]
        if not near:
            return np.zeros_like(view.kelvin)
        centres_m, sigmas_m, volumes_m3 = [], [], []
        for plume in near:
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
        return share * (float(self.scene.air_k) - view.kelvin)
