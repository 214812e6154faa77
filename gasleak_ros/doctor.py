"""Tells an integrator what a recording holds, what it is good for, and how to mend the rest."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from gasleak_ros.camera.frame import Frame
from gasleak_ros.camera.lens import Lens
from gasleak_ros.camera.radiometry import Calibration
from gasleak_ros.locate.ranging import Depth, DepthImage, RangeReading, Scan
from gasleak_ros.locate.transforms import Transform
from gasleak_ros.pipeline import Pipeline
from gasleak_ros.recordings.recording import CutShortError, Recording
from gasleak_ros.settings import Settings

EXAMINED_FRAMES = 900
STAMPED = {Transform: "transforms", Scan: "lidar", DepthImage: "depth", RangeReading: "range"}
# A level 1 plume on 5 K of contrast is about three times this.
COARSE_K = 0.05


@dataclass(frozen=True)
class Checkup:
    found: dict[str, str]
    lacks: dict[str, list[str]]  # for each of detect, grade and locate; empty if it can be done
    notices: list[str]


def examine(recording: Recording, settings: Settings) -> Checkup:
    pipeline, notices = Pipeline(settings), list(recording.notices)
    looked: Frame | None = None
    last: Frame | None = None
    offsets_s: dict[str, list[float]] = {}
    edges: Counter[str] = Counter()
    lens: Lens | str = "no usable image"
    depth: Depth | str = "no usable image"
    try:
        for observation in recording.observations:
            pipeline.feed(observation)
            if isinstance(observation, Frame):
                last = observation
                if pipeline.findings:
                    looked = pipeline.picture_rows(last)
                    lens = pipeline.surroundings.lens(looked)
                    if isinstance(lens, Lens) and not isinstance(depth, Depth):
                        depth = pipeline.surroundings.depth(looked, lens, np.array([0.0, 0, 1]))
            elif isinstance(observation, Transform | Scan | DepthImage | RangeReading):
                if isinstance(observation, Transform):
                    edges[f"{observation.parent} > {observation.child}"] += 1
                if last and observation.stamp_ns is not None:
                    name = STAMPED[type(observation)]
                    offsets_s.setdefault(name, []).append(observation.stamp_ns / 1e9 - last.time_s)
            if pipeline.frames_read >= EXAMINED_FRAMES:
                notices.append(f"only the first {EXAMINED_FRAMES} frames were examined")
                break
    except CutShortError as error:
        notices.append(str(error))

    found = {f"Topic {name}": use for name, use in recording.topics.items()}
    found |= _camera(pipeline, last, notices)
    found["Lens"] = lens if isinstance(lens, str) else f"{lens.fx:.0f} px focal length"
    found["Range"] = depth if isinstance(depth, str) else f"{depth.metres:.2f} m in the middle"
    found["Transforms"] = ", ".join(edges) or "none"
    for name, offsets in offsets_s.items():
        found[f"Clock offset, {name}"] = f"{np.median(offsets):+.3f} s from the images"

    detect = [] if looked else [pipeline.last_refusal or "too few different frames to show a plume"]
    geometry = [lens] if isinstance(lens, str) else [depth] if isinstance(depth, str) else []
    if isinstance(lens, Lens) and pipeline.route.waypoints[2:]:
        geometry = []  # the robot drives, so the range can be triangulated
    tones = [pipeline.calibration] if isinstance(pipeline.calibration, str) else []
    pose = (
        [pipeline.odometer.lack] if pipeline.odometer.lack and not pipeline.route.waypoints else []
    )
    lacks = {
        "detect": detect,
        "grade": detect or tones + geometry,
        "locate": detect or geometry + pose,
    }
    return Checkup(found, lacks, notices + pipeline.coverage.notices() + list(pipeline.faults))


def _camera(pipeline: Pipeline, frame: Frame | None, notices: list[str]) -> dict[str, str]:
    health, profile, calibration = (
        pipeline.health,
        pipeline.radiometry.profile,
        pipeline.calibration,
    )
    found = {"Frames": f"{pipeline.frames_read} read, {pipeline.frames_used} usable"}
    if frame is None or pipeline.detector is None:
        return found
    background = pipeline.detector.view.background
    found |= {
        "Images": "{}x{}".format(*frame.size) + f" {frame.pixels.dtype}, frame '{frame.frame_id}'",
        "Rate": f"{1 / health.period_s:.1f} Hz" if health.period_s else "unknown",
        "Gaps": f"{health.missing_frames} frames missing",
        "Profile": f"{profile.name}: {profile.description}" if profile else "none",
        "Units": f"unknown; counts run from {frame.pixels.min()} to {frame.pixels.max()}",
        "Noise": f"{background.noise:.2f} counts on the search grid",
    }
    if isinstance(calibration, Calibration):
        low, middle, high = np.percentile(calibration.above_air_k(background.mean), [10, 50, 90])
        step_k = calibration.kelvin_per_count
        found |= {
            "Units": "kelvin" if frame.pixels.dtype.kind == "f" else f"{step_k:g} K a count",
            "Noise": f"{1000 * background.noise * step_k:.1f} mK on the search grid",
            "Contrast": f"{middle:+.1f} K against the air ({low:+.1f} to {high:+.1f})",
            "Clear view": f"{pipeline.coverage.clear_share:.0%} of the time",
        }
        if frame.pixels.dtype.kind != "f" and step_k > COARSE_K:
            notices.append(f"{step_k:g} K a count is too coarse for small plumes")
    return found
