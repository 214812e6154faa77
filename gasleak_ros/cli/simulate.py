"""gasleak simulate"""

import json
import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Option, echo

from gasleak_ros.cli.progress import progress_bar
from gasleak_ros.errors import InputError


def simulate(
    out: Annotated[Path, Option(help="The bag folder to create.")],
    seed: Annotated[int, Option(min=0, help="Draws all that is not given below.")] = 0,
    seconds: Annotated[float, Option(min=0.5, max=7200)] = 6,
    leaks: Annotated[int, Option(min=0, max=8)] = 1,
    rate: Annotated[float | None, Option(min=0.1, max=200, help="L/min of each leak.")] = None,
    range_m: Annotated[float | None, Option("--range", min=0.8, max=25, help="Metres.")] = None,
    contrast: Annotated[
        float | None, Option(min=-40, max=40, help="Wall minus air, in kelvin.")
    ] = None,
    draught: Annotated[float | None, Option(min=0, max=5, help="Air speed in m/s.")] = None,
    speed: Annotated[float, Option(min=0, max=2, help="The robot's speed in m/s.")] = 0,
    width: Annotated[int, Option(min=80, max=2048)] = 640,
    height: Annotated[int, Option(min=60, max=2048)] = 512,
    fps: Annotated[float, Option(min=1, max=60)] = 30,
    bits: Annotated[int, Option(help="8 or 16.")] = 16,
    camera: Annotated[str, Option(help="A shipped camera profile.")] = "lwir-filtered",
    distractors: Annotated[int, Option(min=0, max=20, help="People, steam, drips...")] = 0,
    outdoors: Annotated[bool, Option(help="A yard under the sky, not a tunnel.")] = False,
    zstd: Annotated[bool, Option(help="Compress the bag to about half its size.")] = False,
) -> None:
    """Write a simulated recording as an MCAP bag, with truth.json inside its folder."""
    from gasleak_ros.camera.frame import Frame
    from gasleak_ros.camera.profile import load_shipped_profile
    from gasleak_ros.recordings.bag_writer import write_bag
    from gasleak_ros.simulate.conditions import Conditions
    from gasleak_ros.simulate.robot import Robot
    from gasleak_ros.simulate.scenario import Scenario

    fixed = {"rate_lpm": rate, "range_m": range_m, "contrast_k": contrast, "draught_m_s": draught}
    if bits not in (8, 16):
        raise InputError(f"--bits is {bits}; it must be 8 or 16")
    if any(math.isnan(value or 0) for value in (*fixed.values(), seconds, speed, fps)):
        raise InputError("nan is not a number that can be simulated")
    if out.exists():
        raise InputError(f"{out} already exists; a bag is never overwritten")
    spans: dict[str, Any] = {name: (v, v) for name, v in fixed.items() if v is not None}
    conditions = Conditions(
        width, height, fps, bits, load_shipped_profile(camera).name, leaks, speed
    )
    conditions = replace(
        conditions,
        distractors=distractors,
        outdoors=outdoors,
        either_sign=contrast is None,
        **spans,
    )
    robot = Robot(Scenario(seed, conditions, seconds))

    with progress_bar("Simulating", round(seconds * fps)) as advance:

        def counted() -> Any:
            for time_ns, observation in robot.observations():
                if isinstance(observation, Frame):
                    advance()
                yield time_ns, observation

        write_bag(out, counted(), zstd)
    truth = robot.truth()
    (out / "truth.json").write_text(json.dumps(truth) + "\n")
    echo(f"Wrote {out}")
    for leak in truth["leaks"]:
        echo(
            f"  level {leak['level']}, {leak['rate_lpm']:.1f} L/min at {tuple(leak['xyz'])} in map"
        )
