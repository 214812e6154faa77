"""What the tests share."""

import json
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from gasleak_ros.camera.frame import Frame
from gasleak_ros.grade.levels import Grade
from gasleak_ros.locate.position import Position
from gasleak_ros.pipeline import Pipeline
from gasleak_ros.register.leak import Leak, State
from gasleak_ros.settings import Settings
from gasleak_ros.simulate.conditions import Conditions
from gasleak_ros.simulate.robot import Robot
from gasleak_ros.simulate.scenario import Scenario

ROOT = Path(__file__).parents[1]
SHARED_DATA = ROOT.parent / "shared" / "data"
# A small camera and a plain view, so that tests are quick and do not hang on a close call.
EASY = Conditions(
    width=320,
    height=256,
    rate_lpm=(8, 8),
    range_m=(2, 2.5),
    contrast_k=(6, 8),
    lens_mm=(10, 13),
    noise_mk=(15, 20),
    hole_within=0.4,
    shutter_chance=0,
)
SEED = 11


@cache
def recording(seconds=2.5, seed=SEED, **conditions):
    """Timed observations, and the truth."""
    robot = Robot(Scenario(seed, replace(EASY, **conditions), seconds))
    return tuple(robot.observations()), robot.truth()


def observations(*arguments, **conditions):
    return [seen for _, seen in recording(*arguments, **conditions)[0]]


def frames(*arguments, **conditions):
    return [seen for seen in observations(*arguments, **conditions) if isinstance(seen, Frame)]


def true_leak(*arguments, **conditions):
    return recording(*arguments, **conditions)[1]["leaks"][0]


def with_frames(seen, change):
    """`change(index, frame)` gives the frames to put in each frame's place."""
    changed, index = [], 0
    for one in seen:
        if isinstance(one, Frame):
            changed += change(index, one)
            index += 1
        else:
            changed.append(one)
    return changed


def run(seen, **settings):
    pipeline = Pipeline(Settings(**settings))
    for observation in seen:
        pipeline.feed(observation)
    return pipeline


def off_by_m(xyz, truth):
    return float(np.linalg.norm(np.subtract(xyz, truth["xyz"])))


def leak(name="L-0001", xyz=(1, 2, 1), rate_lpm=5.0, time_s=1.0, frame="map", **fields):
    made = Leak(
        id=name,
        state=State.CONFIRMED,
        confidence=0.99,
        confirmed_s=time_s,
        seen_s=((time_s, time_s),),
        stamp_ns=round(time_s * 1e9),
        camera_frame="thermal",
        source_pixel=(10, 20),
        region=(0, 0, 30, 30),
        grade=rate_lpm and Grade(rate_lpm, 0.25),
        ungraded_because=None if rate_lpm else "no range",
        position=xyz and Position(frame, np.array(xyz, float), 0.06**2 * np.eye(3)),
        unlocated_because=None if xyz else "no range",
        picture=None,
    )
    return replace(made, **fields)


def gasleak(*arguments, **options):
    command = [sys.executable, "-c", "from gasleak_ros.cli.main import main; main()"]
    return subprocess.run(
        [*command, *map(str, arguments)], cwd=ROOT, capture_output=True, text=True, **options
    )


def analyze(source, out, *options):
    done = gasleak("analyze", source, "--out", out, *options)
    assert done.returncode == 0, done.stderr
    return json.loads((out / "leaks.json").read_text())


def assert_refused(done, *words):
    assert done.returncode == 2, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    for word in words:
        assert word in done.stderr
