"""The mean path of a buoyant methane jet in a draught: a top-hat integral model."""

import math
from dataclasses import dataclass

import numpy as np

DENSITY_RATIO = 0.554
GRAVITY_M_S2 = 9.81
LPM_TO_M3_S = 1e-3 / 60
AGES_S = np.geomspace(1e-5, 8, 140)
# A jet that stalls against the draught spreads out; it does not become infinitely wide.
STALL_SPEED_M_S = 0.08


@dataclass(frozen=True)
class Hole:
    xyz_m: np.ndarray
    direction: np.ndarray
    opening_m: float
    rate_lpm: float

    @property
    def flow_m3_s(self) -> float:
        return self.rate_lpm * LPM_TO_M3_S


@dataclass(frozen=True)
class Mixing:
    jet_entrainment: float = 0.08
    plume_entrainment: float = 0.12
    cross_entrainment: float = 0.5
    ambient_m_s: float = 0.01
    lift_share: float = 1.0  # below 1 where the gas drags air along with it


@dataclass(frozen=True)
class JetPath:
    """The state of the gas at each of AGES_S after it left the hole."""

    offset_m: np.ndarray  # (n, 3)
    radius_m: np.ndarray
    air_share: np.ndarray


def trace_jet(hole: Hole, draught_m_s: np.ndarray, mixing: Mixing) -> JetPath:
    flow = hole.flow_m3_s
    radius = hole.opening_m / 2
    # Mass flux is counted as the volume flux of air that would weigh the same.
    mass = first_mass = DENSITY_RATIO * flow
    momentum = hole.direction * mass * flow / (math.pi * radius**2)
    first_momentum = math.hypot(*momentum)
    lift = np.array([0, 0, GRAVITY_M_S2 * (flow - mass) * mixing.lift_share])
    offset = np.zeros(3)
    rows = []
    for age_s, step_s in zip(AGES_S, np.diff(AGES_S, prepend=0), strict=True):
        velocity = momentum / mass
        speed = max(math.hypot(*velocity), STALL_SPEED_M_S)
        slip = velocity - draught_m_s
        along = abs(slip @ velocity) / speed
        across = math.sqrt(max(slip @ slip - along**2, 0))
        buoyant = lift[2] * age_s / (lift[2] * age_s + first_momentum)
        entrainment = buoyant * mixing.plume_entrainment + (1 - buoyant) * mixing.jet_entrainment
        inflow = entrainment * along + mixing.cross_entrainment * across + mixing.ambient_m_s
        entrained = 2 * math.pi * radius * inflow * speed * step_s
        mass += entrained
        momentum = momentum + entrained * draught_m_s + lift * step_s
        offset = offset + velocity * step_s
        radius = max(radius, math.sqrt((mass + flow - first_mass) / (math.pi * speed)))
        rows.append((*offset, radius, 1 - first_mass / mass))
    table = np.array(rows)
    return JetPath(table[:, :3], table[:, 3], table[:, 4])
