"""Draws where gas comes out, and the air that carries it off."""

import itertools

import numpy as np

from gasleak_ros.camera.lens import Lens
from gasleak_ros.errors import InputError
from gasleak_ros.locate.pose import Pose
from gasleak_ros.simulate.conditions import Conditions
from gasleak_ros.simulate.jet import Hole, Mixing
from gasleak_ros.simulate.layout import X, Z
from gasleak_ros.simulate.plume import Draught
from gasleak_ros.simulate.randomness import Wander, either_sign, log_uniform

HOLE_SPACING_M = 0.4


def draw_holes(
    rng: np.random.Generator,
    conditions: Conditions,
    lens: Lens,
    eyes: list[Pose],
    side: float,
    range_m: float,
) -> list[Hole]:
    """One in the view from each of `eyes`, all as far to that `side` of the way."""
    count = len(eyes)
    size = np.array([lens.width, lens.height])
    holes: list[Hole] = []
    for attempt in itertools.count():
        if len(holes) == count:
            break
        if attempt > 2000:
            raise InputError(f"{count} leaks do not fit in this view; raise the range")
        eye = eyes[len(holes)]
        pixel = size * (0.5 + conditions.hole_within * rng.uniform(-0.5, 0.5, 2))
        ray = eye.rotation @ lens.ray(pixel)
        if side * ray[1] < 0.2:
            continue
        depth_m = holes[0].xyz_m[1] / ray[1] if holes else range_m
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


def draw_draught(rng: np.random.Generator, conditions: Conditions) -> tuple[Draught, float]:
    """The air's motion, and the speed at which its small eddies mix a plume."""
    speed_m_s = rng.uniform(*conditions.draught_m_s)
    if conditions.outdoors:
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


def draw_mixing(rng: np.random.Generator, ambient_m_s: float) -> Mixing:
    """Textbook coefficients, spread widely so that no network can rely on one set."""
    spread = log_uniform(rng, 0.75, 1.4)
    return Mixing(
        jet_entrainment=0.08 * spread,
        plume_entrainment=0.12 * spread,
        cross_entrainment=log_uniform(rng, 0.2, 0.8),
        ambient_m_s=ambient_m_s,
        lift_share=rng.uniform(0.6, 1.1),
    )
