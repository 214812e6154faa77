"""The pipeline's cost by stage, and its peers' on the same frames."""

import itertools
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import cv2

from gasleak_ros.bench.scenes import MAX_PLUMES
from gasleak_ros.camera.frame import Frame
from gasleak_ros.camera.tones import to_8_bits, viewing_limits
from gasleak_ros.detect import detector
from gasleak_ros.detect.view import View
from gasleak_ros.evaluation.peers import farneback_speed
from gasleak_ros.follower import Follower
from gasleak_ros.pipeline import Pipeline
from gasleak_ros.recordings.opener import open_recording
from gasleak_ros.settings import Settings

STAGES = {
    "steady and subtract": (View, "update"),
    "find": (detector, "find_sources"),
    "super-resolve and grade": (Follower, "grade"),
    "locate": (Follower, "describe"),
}
BLOCK_FRAMES = 30


def time_library(bag: Path) -> dict[str, float]:
    """CPU milliseconds per frame, with the count of leaks found."""
    spent_s: Counter[str] = Counter()

    def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            start_s = time.process_time()
            result = function(*arguments)
            spent_s[name] += time.process_time() - start_s  # type: ignore[assignment]
            return result

        return run

    pipeline, mog2 = Pipeline(Settings(max_plumes=MAX_PLUMES)), cv2.createBackgroundSubtractorMOG2()
    observations, limits = open_recording(bag).observations, None
    with ExitStack() as stack:
        for name, (owner, method) in STAGES.items():
            stack.enter_context(patch.object(owner, method, timed(name, getattr(owner, method))))
        # In turns of many frames, so that both meet the same load and each has the cache to itself.
        while block := timed("read the bag", list)(
            itertools.islice(observations, 4 * BLOCK_FRAMES)
        ):
            for observation in block:
                timed("pipeline", pipeline.feed)(observation)
            frames = [one.pixels for one in block if isinstance(one, Frame)]
            limits = limits or viewing_limits(frames[0])
            greys = [to_8_bits(pixels, limits) for pixels in frames]
            for grey in greys:
                timed("MOG2", mog2.apply)(grey)
            if len(greys) > 1 and "Farnebäck" not in spent_s:
                timed("Farnebäck", farneback_speed)(*greys[:2])
    costs_ms = {name: 1000 * seconds / pipeline.frames_read for name, seconds in spent_s.items()}
    return costs_ms | {"Farnebäck": 1000 * spent_s["Farnebäck"], "leaks": len(pipeline.confirmed)}
