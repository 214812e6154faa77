"""Sums the detector's condition up for /diagnostics."""

import time

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from gasleak_ros.nodes.subscription import MatchingSubscription
from gasleak_ros.nodes.worker import Worker
from gasleak_ros.patrol import Patrol

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


class Diagnosis:
    def __init__(self, patrol: Patrol, worker: Worker, images: MatchingSubscription) -> None:
        self._patrol, self._pipeline = patrol, patrol.pipeline
        self._worker, self._images = worker, images
        self._heard_s = time.monotonic()
        self._lost_before = self._refused_before = self._read_before = 0
        self._useless = False
        self._faults_before: dict[str, int] = {}

    def heard_image(self) -> None:
        self._heard_s = time.monotonic()

    def status(self, name: str) -> DiagnosticStatus:
        """Loss and faults count for one report; their totals stay in the values."""
        pipeline, health = self._pipeline, self._pipeline.health
        problems = self._problems()
        if fault := self._patrol.storage_fault:
            problems.append((WARN, f"nothing is being stored: {fault}"))
        blindness = pipeline.coverage.blindness
        values = {
            "frames read": pipeline.frames_read,
            "frames used": pipeline.frames_used,
            "frames missing": health.missing_frames,
            "frames dropped from the queue": self._worker.dropped_frames,
            "rate (Hz)": f"{1 / health.period_s:.1f}" if health.period_s else "",
            "latency (ms)": f"{1000 * self._worker.latency_s:.1f}",
            "camera frame": pipeline.odometer.camera_frame,
            "blind": bool(blindness) or any(level == ERROR for level, _ in problems),
        }
        return DiagnosticStatus(
            name=name,
            hardware_id=self._images.topic,
            level=max((level for level, _ in problems), default=OK),
            message="; ".join(text for _, text in problems) or "watching",
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )

    def _problems(self) -> list[tuple[bytes, str]]:
        pipeline, images = self._pipeline, self._images
        silent_s = time.monotonic() - self._heard_s
        if silent_s > pipeline.settings.silence_s:
            why = "it is published, but none arrive" if images.publishers else "nobody publishes it"
            return [(ERROR, f"no images on {images.topic} for {silent_s:.0f} s: {why}")]

        faults, before = dict(pipeline.faults), self._faults_before
        self._faults_before = faults
        fresh = [reason for reason, count in faults.items() if count > before.get(reason, 0)]
        # Images that arrive but cannot be used leave it as blind as silence does.
        refused, read = (
            pipeline.frames_refused - self._refused_before,
            pipeline.frames_read - self._read_before,
        )
        self._refused_before, self._read_before = pipeline.frames_refused, pipeline.frames_read
        self._useless = refused == read if read else self._useless
        problems = [
            (ERROR if self._useless else WARN, reason)
            for reason in fresh or [str(pipeline.last_refusal)] * self._useless
        ]
        if not pipeline.frames_read:
            return [*problems, (WARN, f"no images on {images.topic} yet")]
        lost = max(pipeline.health.missing_frames, self._worker.dropped_frames)
        if lost > self._lost_before:
            problems.append((WARN, f"lost {lost - self._lost_before} frames of {images.topic}"))
        self._lost_before = lost
        if blindness := pipeline.coverage.blindness:
            problems.append((WARN, f"blind: {blindness.value}"))
        if lack := pipeline.odometer.lack or pipeline.visibility.range_lack:
            problems.append((WARN, f"leaks may not be located: {lack}"))
        if isinstance(pipeline.calibration, str):
            problems.append((WARN, f"cannot grade or judge blindness: {pipeline.calibration}"))
        return problems
