"""Runs a whole recording through the pipeline."""

from collections.abc import Callable, Iterable

from gasleak_ros.camera.frame import Frame
from gasleak_ros.detect.still import WARM_UP_FRAMES, WARM_UP_S
from gasleak_ros.errors import InputError
from gasleak_ros.pipeline import Observation, Pipeline
from gasleak_ros.recordings.recording import CutShortError
from gasleak_ros.register.leak import Leak

# So many frames with nothing to show but faults means that the input is wrong.
HOPELESS_FAULTS = 300


Feed = Callable[[Observation], list[Leak]]


def replay(
    observations: Iterable[Observation],
    pipeline: Pipeline,
    feed: Feed | None = None,
    on_frame: Callable[[], object] = lambda: None,
) -> str | None:
    """Feed everything to `pipeline`, through `feed` if given.

    Returns why the end was not reached, if the recording is cut short or Ctrl-C is pressed.
    """
    cut_short = None
    try:
        for observation in observations:
            (feed or pipeline.feed)(observation)
            if isinstance(observation, Frame):
                on_frame()
            if not pipeline.frames_used and pipeline.frames_refused >= HOPELESS_FAULTS:
                break
    except CutShortError as error:
        cut_short = str(error)
    except KeyboardInterrupt:
        cut_short = f"the analysis was interrupted at {pipeline.health.elapsed_s:.1f} s"
    if not pipeline.frames_used:
        causes = filter(None, [pipeline.last_refusal, *pipeline.coverage.notices()[:1], cut_short])
        cause = "; ".join(causes) or (
            f"a plume takes {WARM_UP_FRAMES} different frames over {WARM_UP_S} s to show"
        )
        raise InputError(f"none of the {pipeline.frames_read} frames could be examined: {cause}")
    return cut_short
