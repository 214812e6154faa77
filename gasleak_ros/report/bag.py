"""Writes detections, markers and the overlay as an MCAP bag, for RViz or Foxglove."""

from pathlib import Path
from typing import Any

from gasleak_ros.camera.frame import Frame
from gasleak_ros.errors import InputError
from gasleak_ros.locate.transforms import Transform
from gasleak_ros.patrol import Patrol
from gasleak_ros.pipeline import Observation
from gasleak_ros.recordings.bag_writer import BagWriter
from gasleak_ros.recordings.message_types import blank
from gasleak_ros.recordings.to_messages import ToMessages
from gasleak_ros.register.leak import Leak
from gasleak_ros.report import ros_messages
from gasleak_ros.report.markers import markers
from gasleak_ros.report.overlay import draw_overlay

DETECTOR = "/detector"
PATH_PERIOD_S = 2.0


class ResultsBag:
    def __init__(self, path: Path, patrol: Patrol) -> None:
        if path.exists():
            raise InputError(f"{path} already exists; a bag is never overwritten")
        self._patrol, self._writer = patrol, BagWriter(path, zstd=True)
        self._to_messages = ToMessages()
        self._early: list[Transform] = []
        self._now_ns: int | None = None
        self._path_s, self._coverage = -PATH_PERIOD_S, blank("gasleak_ros/Coverage")

    def feed(self, observation: Observation) -> list[Leak]:
        changed = self._patrol.feed(observation)
        if isinstance(observation, Transform):
            self._early.append(observation)
        elif isinstance(observation, Frame):
            self._now_ns = observation.stamp_ns
            if self._patrol.look_due():
                self._write_look(observation, changed)
        if self._now_ns is not None:
            for transform in self._early:
                self._write(*self._to_messages.convert(self._now_ns, transform))
            self._early.clear()
        return changed

    def close(self) -> None:
        self._writer.close()

    def _write(self, topic: str, message: Any) -> None:
        self._writer.write(topic, self._now_ns or 0, message)

    def _write_look(self, frame: Frame, changed: list[Leak]) -> None:
        patrol = self._patrol
        detections = [ros_messages.detection(blank, leak, DETECTOR) for leak in changed]
        for message in detections:
            self._write("/gasleak/detections", message)
        view = ros_messages.view(blank, patrol, frame, detections)
        image = blank("sensor_msgs/Image")
        image.header = view.header
        ros_messages.set_image(image, draw_overlay(frame.pixels, view))
        self._write("/gasleak/overlay", image)

        path_due = patrol.pipeline.health.elapsed_s - self._path_s >= PATH_PERIOD_S
        if path_due:
            self._path_s = patrol.pipeline.health.elapsed_s
            self._coverage = ros_messages.coverage(blank, patrol, DETECTOR, frame.stamp_ns)
        if changed or path_due:
            leaks = [
                ros_messages.detection(blank, leak, DETECTOR) for leak in patrol.leaks.values()
            ]
            self._write("/gasleak/markers", markers(blank, leaks, [self._coverage]))
