"""The simulated recordings that the benchmark is timed on."""

from dataclasses import replace
from pathlib import Path

from gasleak_ros.recordings.bag_writer import write_bag
from gasleak_ros.simulate.conditions import Conditions
from gasleak_ros.simulate.robot import Robot
from gasleak_ros.simulate.scenario import Scenario

FPS = 30
MAX_PLUMES = 16
# Plain to see, since a leak that is missed costs nothing to grade.
_STILL = Conditions(shutter_chance=0, range_m=(2, 3), contrast_k=(7, 9))
SCENES = {
    "halted, no leak": replace(_STILL, leaks=0),
    "halted, one leak": _STILL,
    "driving": replace(_STILL, speed_m_s=0.5),
    # Small and far apart, so that their plumes do not merge.
    "halted, ten leaks": replace(
        _STILL,
        leaks=10,
        rate_lpm=(2, 3),
        range_m=(4, 4.5),
        lens_mm=(9, 9),
        draught_m_s=(0, 0.1),
        hole_within=0.9,
    ),
}


def record(
    scene: str, size: tuple[int, int], frames: int, seed: int, path: Path, zstd: bool = False
) -> None:
    conditions = replace(SCENES[scene], width=size[0], height=size[1])
    write_bag(path, Robot(Scenario(seed, conditions, frames / FPS)).observations(), zstd)
