"""Builds a random place around the holes: a tunnel, or a yard under the sky."""

from dataclasses import dataclass

import numpy as np

from gasleak_ros.simulate.jet import Hole
from gasleak_ros.simulate.randomness import either_sign, fractal_texture, log_uniform
from gasleak_ros.simulate.scene import Scene
from gasleak_ros.simulate.solids import Capsule

X, Y, Z = np.eye(3)
SKY_M = 60.0


@dataclass(frozen=True)
class Site:
    """What the layout is built around. The camera stands on y = 0 and faces `side`."""

    eye_m: np.ndarray
    side: float
    air_k: float
    contrast_k: float
    holes: list[Hole]
    length_m: float  # that the robot drives


class _Hardware:
    """Collects solids. Metalwork lies between the air's temperature and the wall's, mostly."""

    def __init__(self, rng: np.random.Generator, site: Site, wall_share: float) -> None:
        self.solids: list[Capsule] = []
        self._rng, self._site, self._wall_share = rng, site, wall_share

    def surface(self) -> tuple[float, float, float]:
        rng, site = self._rng, self._site
        kelvin = site.air_k + site.contrast_k * rng.uniform(-0.3, 1) * self._wall_share
        return kelvin + rng.normal(0, 1), rng.normal(0, 0.6), log_uniform(rng, 0.02, 0.5)

    def add(self, start_m: np.ndarray, span_m: np.ndarray, radius_m: float) -> None:
        self.solids.append(Capsule(start_m, start_m + span_m, radius_m, *self.surface()))

    def pipe(self, through_m: np.ndarray, axis: np.ndarray, radius_m: float) -> None:
        reach_m = 8 + self._site.length_m
        self.add(through_m - reach_m * axis, 2 * reach_m * axis, radius_m)
        spacing_m = self._rng.uniform(1.5, 5)
        for along_m in np.arange(self._rng.uniform(-4, -2), reach_m - 3, spacing_m):
            if abs(along_m) > 0.1 + 1.5 * radius_m:  # a flange must not swallow the hole
                self.add(through_m + along_m * axis, 0.05 * axis, 1.3 * radius_m + 0.005)


def build_tunnel(rng: np.random.Generator, site: Site) -> Scene:
    hardware = _Hardware(rng, site, wall_share=rng.uniform(0.2, 1.2))
    back_m = 0.0
    for hole in site.holes:
        radius_m = log_uniform(rng, 0.02, 0.15)
        axis = X if rng.random() < 0.85 else Z
        centre_m = hole.xyz_m - radius_m * _outward(rng, hole, axis, site.eye_m)
        hardware.pipe(centre_m, axis, radius_m)
        if rng.random() < 0.25:
            hardware.add(centre_m - 0.02 * axis, 0.04 * axis, radius_m + 0.01)
        back_m = max(back_m, abs(centre_m[1]) + radius_m)

    focus_m = site.holes[0].xyz_m
    wall_m = back_m + rng.uniform(0.15, 0.5)
    ceiling_m = max(site.eye_m[2], *(hole.xyz_m[2] for hole in site.holes)) + rng.uniform(0.5, 1.6)
    floor_m = min(0.0, *(hole.xyz_m[2] - 0.3 for hole in site.holes))

    def on_rack(height_m: float) -> np.ndarray:
        return np.array([focus_m[0], site.side * rng.uniform(back_m, wall_m), height_m])

    for _ in range(rng.integers(0, 3)):
        height_m = focus_m[2] + either_sign(rng) * rng.uniform(0.3, 0.9)
        hardware.pipe(on_rack(height_m), X, log_uniform(rng, 0.02, 0.13))
    for _ in range(rng.integers(0, 4)):
        cable_m, reach_m = on_rack(focus_m[2] + rng.uniform(-0.8, 0.8)), 8 + site.length_m
        span_m = reach_m * X + rng.normal(0, 0.15) * Z
        warm_k = site.air_k + log_uniform(rng, 1, 30)
        radius_m = rng.uniform(0.005, 0.025)
        hardware.solids.append(Capsule(cable_m - span_m, cable_m + span_m, radius_m, warm_k, -1))
    spacing_m, radius_m = rng.uniform(0.8, 2.5), rng.uniform(0.012, 0.035)
    surface, post_m = hardware.surface(), on_rack(floor_m)
    for along_m in np.arange(rng.uniform(-5, -3), 6 + site.length_m, spacing_m):
        foot_m = post_m + along_m * X
        arm_m = foot_m + (focus_m[2] - floor_m - 0.2) * Z
        hardware.solids += [
            Capsule(foot_m, foot_m + (ceiling_m - floor_m) * Z, radius_m, *surface),
            Capsule(arm_m, arm_m - site.side * 0.25 * Y, 0.7 * radius_m, *surface),
        ]

    # The tunnel may turn a corner soon after the leak, which puts an end wall in view.
    end_m = max(site.length_m, *(hole.xyz_m[0] for hole in site.holes)) + log_uniform(rng, 1, 60)
    walls_m = sorted([site.side * wall_m, -site.side * rng.uniform(0.5, 1.5)])
    return Scene(
        low_m=np.array([-30, walls_m[0], floor_m]),
        high_m=np.array([end_m, walls_m[1], ceiling_m]),
        air_k=site.air_k,
        wall_k=site.air_k + site.contrast_k + _concrete_k(rng, site.contrast_k),
        texel_m=log_uniform(rng, 0.006, 0.02),
        wall_k_per_m_height=rng.normal(0, 0.08 * abs(site.contrast_k)),
        eye_height_m=focus_m[2],
        haze_per_m=rng.uniform(0, 0.04),
        solids=hardware.solids,
        solid_texture=fractal_texture(rng, 1.6),
    )


def build_yard(rng: np.random.Generator, site: Site) -> Scene:
    hardware = _Hardware(rng, site, wall_share=rng.uniform(0, 0.4))
    for hole in site.holes:
        radius_m = log_uniform(rng, 0.025, 0.15)
        if rng.random() < 0.7:
            hardware.add(hole.xyz_m - radius_m * Z, -8 * Z, radius_m)
        else:
            hardware.add(hole.xyz_m - radius_m * Z, rng.normal(0, 1.5, 3) * (1, 1, 0.2), radius_m)
        # Other vents stand near, and the gas drifts past their mouths.
        for _ in range(rng.integers(3)):
            top_m = hole.xyz_m + rng.normal(0, (0.5, 0.2, 0.3))
            hardware.add(top_m, -8 * Z, log_uniform(rng, 0.025, 0.15))
    focus_m = site.holes[0].xyz_m
    range_m = float(np.linalg.norm(focus_m - site.eye_m))
    for _ in range(rng.integers(2, 14)):
        top_m = focus_m + range_m * rng.normal((0, 0.15 * site.side, -0.1), (0.18, 0.05, 0.08))
        if rng.random() < 0.6:
            hardware.add(top_m, -8 * Z, log_uniform(rng, 0.015, 0.4))
        else:
            hardware.add(top_m, rng.normal(0, 0.6, 3) * (1, 1, 0.3), log_uniform(rng, 0.015, 0.1))
    ground_m = min(focus_m[2], site.eye_m[2]) - log_uniform(rng, 0.5, 12)
    texture_k = log_uniform(rng, 0.002, 0.12) * abs(site.contrast_k)
    return Scene(
        low_m=np.array([-SKY_M, -SKY_M, ground_m]),
        high_m=np.full(3, SKY_M),
        air_k=site.air_k,
        wall_k=site.air_k + site.contrast_k + texture_k * fractal_texture(rng, rng.uniform(1, 2)),
        texel_m=0.15,
        wall_k_per_m_height=site.contrast_k * rng.uniform(0, 0.03),
        eye_height_m=site.eye_m[2] + (focus_m[2] - site.eye_m[2]) * SKY_M / range_m,
        haze_per_m=0.0,
        solids=hardware.solids,
        solid_texture=fractal_texture(rng, 1.3),
    )


def _outward(
    rng: np.random.Generator, hole: Hole, axis: np.ndarray, eye_m: np.ndarray
) -> np.ndarray:
    """The pipe's normal at the hole: on the half that the camera sees, and not against the jet."""
    to_eye = eye_m - hole.xyz_m
    to_eye -= axis * (to_eye @ axis)
    to_eye /= np.linalg.norm(to_eye)
    angle = np.pi / 2 * np.sin(rng.uniform(-np.pi / 2, np.pi / 2, (12, 1)))
    normals = np.cos(angle) * to_eye + np.sin(angle) * np.cross(axis, to_eye)
    return normals[np.argmax(np.minimum(normals @ hole.direction, 0.1))]


def _concrete_k(rng: np.random.Generator, contrast_k: float) -> np.ndarray:
    """Grain, slow variation, damp patches and joints."""
    grain, slow = fractal_texture(rng, rng.uniform(0.9, 1.8)), fractal_texture(rng, 2.4)
    tile = log_uniform(rng, 0.02, 0.45) * grain + rng.uniform(0.01, 0.12) * contrast_k * slow
    if rng.random() < 0.3:
        tile += rng.normal(0, 0.4) * np.clip(8 * (grain.T + slow.T - 1), 0, 1)
    if rng.random() < 0.4:
        tile[:, :: rng.choice([64, 128, 256])] += rng.normal(0, 0.8)
        tile[:: rng.choice([16, 64, 256])] += rng.normal(0, 0.4)
    return tile.astype(np.float32)
