"""Things that move and are not gas. Each is a function that draws itself at a given time."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from gasleak_ros.camera.lens import Lens
from gasleak_ros.locate.pose import Pose
from gasleak_ros.simulate.column import render_column_ppm_m
from gasleak_ros.simulate.jet import GRAVITY_M_S2, Hole, Mixing
from gasleak_ros.simulate.layout import X, Z
from gasleak_ros.simulate.plume import Draught, Plume, Turbulence
from gasleak_ros.simulate.randomness import (
    Wander,
    either_sign,
    fractal_texture,
    log_uniform,
    sample_tile,
)
from gasleak_ros.simulate.scene import Scene, View, pixel_rays
from gasleak_ros.simulate.solids import Capsule

Draw = Callable[[View, Pose, float], None]
SKIN_K = 305.0


@dataclass(frozen=True)
class Stage:
    """The scene, and a view of it for a distractor to appear in."""

    scene: Scene
    eye: Pose
    lens: Lens
    rays: np.ndarray
    draught: Draught
    range_m: float

    def point_on_solid(self, rng: np.random.Generator) -> np.ndarray:
        """A visible point, on a pipe or bracket if one is in view."""
        coarse = Lens.centred(80, 60, self.lens.fx * 80 / self.lens.width)
        rays = pixel_rays(coarse)
        view = self.scene.render(self.eye, coarse, rays)
        chance = (1.001 - view.backdrop).ravel().astype(np.float64)
        row, column = divmod(rng.choice(chance.size, p=chance / chance.sum()), coarse.width)
        depth_m = min(view.depth_m[row, column], 2 * self.range_m) - 0.03
        return self.eye.apply(rays[:, row, column] * depth_m)

    def solids(self, at: Callable[[float], list[Capsule]]) -> Draw:
        def draw(view: View, eye: Pose, time_s: float) -> None:
            for solid in at(time_s):
                self.scene.paint(view, solid, eye, self.lens, self.rays)

        return draw


def walker(rng: np.random.Generator, stage: Stage) -> Draw:
    """A person or, scaled down, an animal, pacing through the view."""
    size = 1.0 if rng.random() < 0.5 else log_uniform(rng, 0.03, 0.4)
    middle_m = stage.point_on_solid(rng)
    middle_m += (stage.eye.translation_m - middle_m) * rng.uniform(0.1, 0.45)
    heading = stage.eye.rotation[:, 0] + rng.normal(0, 0.15, 3)
    speed_m_s, reach_m = log_uniform(rng, 0.03, 1.4), rng.uniform(0.1, 0.6) * stage.range_m
    kelvin = stage.scene.air_k + (SKIN_K - stage.scene.air_k) * log_uniform(rng, 0.1, 1)
    phase, spine = rng.uniform(0, 2 * np.pi), Z if size == 1 else heading
    fidget = Wander(rng, np.full(3, 0.04 * size), (0.3, 3))

    def at(time_s: float) -> list[Capsule]:
        walked_m = reach_m * np.sin(speed_m_s / reach_m * time_s + phase)
        hip_m = middle_m + heading * walked_m + fidget.at(time_s)
        stride = 0.3 * np.sin(5 * walked_m / size) * heading
        parts = [(0.45 * spine, 0.17), (0.75 * spine, 0.1), (stride - 0.8 * Z, 0.07)]
        parts.append((-stride - 0.8 * Z, 0.07))
        return [
            Capsule(hip_m, hip_m + size * end, size * radius, kelvin, -1.5, 0.7)
            for end, radius in parts
        ]

    return stage.solids(at)


def animal(rng: np.random.Generator, stage: Stage) -> Draw:
    """A soft, furry body that forages, rests and dashes, partly hidden by grass."""
    x, y = stage.rays[:2] * stage.lens.fx / stage.lens.width
    size, home = log_uniform(rng, 0.008, 0.13), rng.uniform(-0.35, 0.35, 2)
    roam = Wander(rng, np.full(2, log_uniform(rng, 0.03, 0.3)), (log_uniform(rng, 1.5, 10), 30), 4)
    pace = Wander(rng, np.full(1, 0.9), (2, 10), modes=2)
    parts = int(rng.integers(1, 6))
    limbs = Wander(rng, np.full(2 * parts, 0.6 * size), (log_uniform(rng, 0.4, 3), 30))
    radii, softness = size * rng.uniform(0.3, 1, parts), log_uniform(rng, 0.1, 1)
    fur = fractal_texture(rng, rng.uniform(1, 2))
    grass = sample_tile(fur, 200 * y, 200 * x) + rng.uniform(0, 4)
    warmer_k, mottling = log_uniform(rng, 0.4, 15), rng.uniform(0, 0.3)
    kelvin = float(stage.scene.wall_k.mean()) + warmer_k

    def draw(view: View, _eye: Pose, time_s: float) -> None:
        centre = home + roam.at(time_s + pace.integral(np.array([time_s]))[0, 0])
        inside = np.full_like(x, -9)
        for (part_x, part_y), radius in zip(
            centre + limbs.at(time_s).reshape(-1, 2), radii, strict=True
        ):
            np.maximum(
                inside,
                1 - cv2.magnitude(x - float(part_x), y - float(part_y)) / float(radius),
                out=inside,
            )
        cover = np.clip(inside / softness + 0.3, 0, 1) * np.clip(grass, 0, 1)
        coat = sample_tile(
            fur, (x - float(centre[0])) * (30 / size), (y - float(centre[1])) * (30 / size)
        )
        view.kelvin += cover * (kelvin + warmer_k * mottling * coat - view.kelvin)

    return draw


def drip(rng: np.random.Generator, stage: Stage) -> Draw:
    top_m, period_s = stage.point_on_solid(rng), log_uniform(rng, 0.08, 1.5)
    kelvin, radius_m = stage.scene.air_k + rng.normal(-2, 5), rng.uniform(0.002, 0.007)

    def at(time_s: float) -> list[Capsule]:
        return [
            Capsule(
                top_m - GRAVITY_M_S2 / 2 * age_s**2 * Z,
                top_m - GRAVITY_M_S2 / 2 * (age_s + 0.015) ** 2 * Z,
                radius_m,
                kelvin,
            )
            for age_s in np.arange(time_s % period_s, 0.55, period_s)
        ]

    return stage.solids(at)


def tag(rng: np.random.Generator, stage: Stage) -> Draw:
    """A label or loose cable, swinging from a pipe."""
    pivot_m, length_m = stage.point_on_solid(rng), rng.uniform(0.05, 0.4)
    swing = Wander(rng, np.full(1, log_uniform(rng, 0.02, 0.5)), (0.3, 1.5), modes=3)
    radius_m, start = log_uniform(rng, 0.004, 0.04), rng.uniform(0, 0.7)
    kelvin = stage.scene.air_k + rng.uniform(0, 1) * (stage.scene.wall_k.mean() - stage.scene.air_k)

    def at(time_s: float) -> list[Capsule]:
        angle = swing.at(time_s)[0]
        arm_m = length_m * (np.sin(angle) * X - np.cos(angle) * Z)
        return [Capsule(pivot_m + start * arm_m, pivot_m + arm_m, radius_m, kelvin)]

    return stage.solids(at)


def steam(rng: np.random.Generator, stage: Stage) -> Draw:
    """It flows like gas, but is warmer than anything near it and hides what is behind."""
    direction = Z + rng.normal(0, 0.5, 3)
    vent = Hole(
        stage.point_on_solid(rng),
        direction / np.linalg.norm(direction),
        rng.uniform(0.006, 0.03),
        log_uniform(rng, 3, 40),
    )
    plume = Plume(rng, vent, stage.draught, Mixing(), Turbulence.random(rng))
    kelvin = max(stage.scene.air_k, float(stage.scene.wall_k.mean())) + rng.uniform(8, 55)
    opaque_ppm_m, life_s = log_uniform(rng, 700, 8000), log_uniform(rng, 0.3, 3)

    def draw(view: View, eye: Pose, time_s: float) -> None:
        puffs = plume.puffs(time_s)
        droplets_m3 = (puffs.volume_m3 * np.exp(-puffs.age_s / life_s))[:, None]
        centre_m = eye.inverse().apply(puffs.xyz_m)
        column = render_column_ppm_m(stage.lens, centre_m, puffs.sigma_m, droplets_m3)[0]
        view.kelvin += (1 - np.exp(-column / opaque_ppm_m)) * (kelvin - view.kelvin)

    return draw


def clouds(rng: np.random.Generator, stage: Stage) -> Draw:
    """Two layers that drift apart, so that shapes grow and dissolve as they cross the view."""
    tiles = [fractal_texture(rng, rng.uniform(1.2, 2.0)) for _ in range(2)]
    x, y = stage.rays[:2, ::2, ::2] * stage.lens.fx / stage.lens.width * rng.uniform(100, 300)
    drift = rng.normal(0, 1, 2) * log_uniform(rng, 0.1, 10)
    drifts = [drift, drift * rng.uniform(0.5, 1) + rng.normal(0, 0.2, 2) * np.abs(drift).max()]
    cover, softness = rng.uniform(-0.5, 2.2), log_uniform(rng, 0.5, 4)
    share, air_k = log_uniform(rng, 0.03, 0.8), float(stage.scene.air_k)

    def draw(view: View, _eye: Pose, time_s: float) -> None:
        near, far = (
            sample_tile(tile, x + dx * time_s, 1.5 * y + dy * time_s)
            for tile, (dx, dy) in zip(tiles, drifts, strict=True)
        )
        density = share * np.clip((near + far - cover) / softness, 0, 1)
        density = cv2.resize(density, view.kelvin.shape[::-1])
        view.kelvin += density * view.backdrop * (air_k - view.kelvin)

    return draw


def foliage(rng: np.random.Generator, stage: Stage) -> Draw:
    """A ragged patch of leaves whose parts sway separately."""
    leaves, bend = fractal_texture(rng, rng.uniform(0.6, 1.4)), fractal_texture(rng, 1.8)
    x, y = stage.rays[:2] * stage.lens.fx / stage.lens.width
    centre = rng.uniform(-0.5, 0.5, 2)
    thinning = np.hypot(x - centre[0], y - centre[1]) / log_uniform(rng, 0.03, 0.4) - 1.2
    thinning = thinning.astype(np.float32)
    x, y = (axis * log_uniform(rng, 80, 250) for axis in (x, y))
    reach = sample_tile(bend, 2 * x, 2 * y), sample_tile(bend, 2 * y + 90, 2 * x)
    sway = Wander(rng, np.full(4, log_uniform(rng, 0.05, 1.5)), (0.3, 4))
    wall_minus_air_k = float(stage.scene.wall_k.mean()) - stage.scene.air_k
    kelvin = float(stage.scene.air_k + rng.uniform(0, 0.9) * wall_minus_air_k)
    shading_k = either_sign(rng) * log_uniform(rng, 0.05, 0.6)

    def draw(view: View, _eye: Pose, time_s: float) -> None:
        a, b, c, d = sway.at(time_s).tolist()
        leaf = sample_tile(leaves, x + a * reach[0] + b * reach[1], y + c * reach[0] + d)
        cover = np.clip(3 * (leaf - thinning), 0, 1)
        view.kelvin += cover * (kelvin + shading_k * leaf - view.kelvin)

    return draw


def cycling_heater(rng: np.random.Generator, stage: Stage) -> Draw:
    """A cable or fitting that warms and cools without moving."""
    start_m = stage.point_on_solid(rng)
    end_m, radius_m = start_m + rng.normal(0, 0.15, 3) * (1, 0, 1), log_uniform(rng, 0.005, 0.06)
    load_k = Wander(rng, np.full(1, log_uniform(rng, 0.05, 2)), (0.5, 20))
    kelvin = stage.scene.air_k + rng.uniform(0, 15)
    return stage.solids(lambda t: [Capsule(start_m, end_m, radius_m, kelvin + load_k.at(t)[0])])


Kind = Callable[[np.random.Generator, Stage], Draw]
FIXED_IN_THE_IMAGE = (animal, clouds, foliage)
IN_TUNNELS: tuple[Kind, ...] = (
    walker,
    walker,
    steam,
    steam,
    drip,
    tag,
    tag,
    cycling_heater,
    foliage,
    animal,
)
OUTDOORS: tuple[Kind, ...] = (clouds, clouds, clouds, foliage, foliage, walker, animal, animal, tag)
