"""Runs a whole recording through the pipeline."""

from collections.abc import Callable
from dataclasses import dataclass

from gasleak_ros.camera.frame import Frame
from gasleak_ros.detect.still import WARM_UP_FRAMES, WARM_UP_S
from gasleak_ros.errors import InputError
from gasleak_ros.pipeline import Pipeline
from gasleak_ros.recordings.recording import CutShortError, Recording
from gasleak_ros.register.leak import Leak, State
from gasleak_ros.settings import Settings

# So many bad frames with no good one before them means that the format is wrong.
HOPELESS_FRAMES = 300


@dataclass(frozen=True)
class Analysis:
    leaks: list[Leak]  # confirmed
    complete: bool
    frames_read: int
    frames_used: int
    duration_s: float
    clear_share: float | None
    camera: str | None
    notices: list[str]


def summarise(pipeline: Pipeline, complete: bool, notices: list[str]) -> Analysis:
    notices = notices + pipeline.coverage.notices()
    notices += [f"{reason} ({count}x)" for reason, count in pipeline.faults.items()]
    if pipeline.coverage.clear_share is None and isinstance(pipeline.calibration, str):
        notices.append(f"whether a leak could have been seen is unknown: {pipeline.calibration}")
    notices += [
        f"a suspicion at pixel ({leak.source_pixel[0]:.0f}, {leak.source_pixel[1]:.0f}) "
        "was still unconfirmed at the end"
        for leak in pipeline.book.leaks
        if leak.state is State.SUSPECTED
    ]
    profile = pipeline.radiometry.profile
    return Analysis(
        leaks=pipeline.confirmed,
        complete=complete,
        frames_read=pipeline.frames_read,
        frames_used=pipeline.frames_used,
        duration_s=pipeline.health.elapsed_s,
        clear_share=pipeline.coverage.clear_share,
        camera=profile.name if profile else None,
        notices=notices,
    )


def analyze(
    recording: Recording,
    settings: Settings | None = None,
    on_frame: Callable[[], object] = lambda: None,
) -> Analysis:
    """A recording that is cut short, or Ctrl-C, gives what was found so far, marked incomplete."""
    pipeline = Pipeline(settings)
    ending, decoded = [], False
    try:
        for observation in recording.observations:
            pipeline.feed(observation)
            if isinstance(observation, Frame):
                decoded = True
                on_frame()
            elif not decoded and pipeline.frames_read >= HOPELESS_FRAMES:
                break
    except CutShortError as error:
        ending = [str(error)]
    except KeyboardInterrupt:
        ending = [f"the analysis was interrupted at {pipeline.health.elapsed_s:.1f} s"]
    if not pipeline.frames_used:
        causes = [reason for reason, _ in pipeline.faults.most_common(1)]
        causes += pipeline.coverage.notices()[:1] + ending
        cause = "; ".join(causes) or (
            f"a plume takes {WARM_UP_FRAMES} different frames over {WARM_UP_S} s to show"
        )
        raise InputError(f"none of the {pipeline.frames_read} frames could be examined: {cause}")
    return summarise(pipeline, not ending, recording.notices + ending)
