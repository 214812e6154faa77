"""The cost of commands, each in a process of its own as users run them."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from gasleak_ros.bench.scenes import FPS
from gasleak_ros.errors import InputError
from gasleak_ros.recordings.opener import open_recording
from gasleak_ros.recordings.video_writer import write_pngs, write_video

# The kernel's own peak for a child counts its parent's memory at the fork; VmHWM does not.
_RUN = """
import atexit, sys
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
from gasleak_ros.cli.main import main
main()
"""


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    wall_s: float
    peak_mb: float


def time_command(*arguments: object) -> Cost:
    before, start_s = os.times(), time.monotonic()
    done = subprocess.run(
        [sys.executable, "-c", _RUN, *map(str, arguments)], capture_output=True, text=True
    )
    after, wall_s = os.times(), time.monotonic() - start_s
    if done.returncode:
        raise InputError(f"gasleak {arguments[0]} failed: {done.stderr.strip()}")
    cpu_s = sum(after[2:4]) - sum(before[2:4])
    return Cost(cpu_s, wall_s, int(done.stdout.split()[-1]) / 1024)


def convert(bag: Path, suffix: str) -> Path:
    """The bag's frames as a video, or as a folder of PNGs if `suffix` is empty."""
    path, frames = bag.with_name(f"{bag.name}-copy{suffix}"), open_recording(bag).frames_only()
    if suffix:
        write_video(path, ((index / FPS, frame.pixels) for index, frame in enumerate(frames)), FPS)
    else:
        write_pngs(path, (frame.pixels for frame in frames))
    return path
