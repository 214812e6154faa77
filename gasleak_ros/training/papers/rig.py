"""The tunnel paper's rig, simulated, and the same six releases at other sites."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from gasleak_ros.camera.tones import to_8_bits, viewing_limits
from gasleak_ros.enhance import enhance
from gasleak_ros.evaluation.suites import RIG, RIG_SEED
from gasleak_ros.networks import SHIPPED, load_network
from gasleak_ros.simulate.conditions import Conditions
from gasleak_ros.simulate.scenario import Scenario
from gasleak_ros.training.papers.backgrounds import mog2
from gasleak_ros.training.papers.models import LEVELS
from gasleak_ros.training.shards import Example

INPUT_SIZE = (40, 32)
LEVEL_LPM = 2.5
TAKE_S, OTHER_SITE_S = 10.0, 3.0
TRAINING_TAKES, TEST_TAKES, OTHER_SITES = 2, 1, 6
# With and without background subtraction, and super-resolution.
VARIANTS = {"plain": (0, 0), "subtracted": (1, 0), "enhanced": (0, 1), "both": (1, 1)}

CLIPS = LEVELS * (TRAINING_TAKES + TEST_TAKES + OTHER_SITES)


def role(number: int) -> str:
    """Clips are numbered level by level: the training takes, the test takes, then other sites."""
    if number < LEVELS * TRAINING_TAKES:
        return "train"
    return "take" if number < LEVELS * (TRAINING_TAKES + TEST_TAKES) else "site"


def scenario(number: int) -> Scenario:
    elsewhere = role(number) == "site"
    conditions = replace(
        Conditions(shutter_chance=0) if elsewhere else RIG,
        width=160,
        height=128,
        noise_mk=(6, 6),  # 23 mK at 640x512, binned
        exact_lpm=(LEVEL_LPM * (number % LEVELS + 1),),
        take=number,
    )
    return Scenario(
        RIG_SEED + number * elsewhere, conditions, OTHER_SITE_S if elsewhere else TAKE_S
    )


def film(number: int) -> Iterator[Example]:
    """Each frame of a clip as the paper's network would get it, in every variant."""
    counts = np.array([shot.frame.pixels for shot in scenario(number).shots()])
    limits = viewing_limits(counts[0])
    # The paper enhances at the camera's size and shrinks for the network; so does this, from 80x64.
    camera = [
        cv2.resize(frame, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for frame in counts
    ]
    enlarged = list(enhance(load_network(SHIPPED, "basicvsr"), camera, 2))
    variants = {}
    for name, (subtracted, enhanced) in VARIANTS.items():
        frames = np.array(
            [to_8_bits(frame, limits) for frame in (enlarged if enhanced else camera)]
        )
        frames = mog2(frames, frames) if subtracted else frames
        variants[name] = [cv2.resize(f, INPUT_SIZE, interpolation=cv2.INTER_AREA) for f in frames]
    for index in range(len(counts)):
        yield {"clip": np.array(number)} | {name: one[index] for name, one in variants.items()}
