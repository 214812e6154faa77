"""The stages in order. The node and `gasleak analyze` both feed this, and nothing else.

frame -> health -> steady -> subtract -> find -> track       (camera/, detect/)
                                                   |
            range -> crop -> super-resolve -> CRNN -> grade  (locate/, grade/)
                                                   |
                     transforms -> position -> one entry     (locate/, register/)
"""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import cv2

from gasleak_ros.camera.frame import Frame
from gasleak_ros.camera.health import Health, Verdict
from gasleak_ros.camera.profile import CameraProfile
from gasleak_ros.camera.radiometry import AirTemperature, Calibration, Radiometry
from gasleak_ros.detect.detector import Detector
from gasleak_ros.detect.finder import Findings
from gasleak_ros.detect.track import Track
from gasleak_ros.detect.tracker import unrefuted
from gasleak_ros.follower import Follower
from gasleak_ros.grade.grader import Grader
from gasleak_ros.grade.judge import ShippedJudge, SiteJudge
from gasleak_ros.grade.site import SiteModel
from gasleak_ros.locate.odometer import Odometer
from gasleak_ros.locate.surroundings import Measurement, Surroundings
from gasleak_ros.networks import SHIPPED, Networks
from gasleak_ros.register.book import LeakBook
from gasleak_ros.register.coverage import Blindness, Coverage
from gasleak_ros.register.leak import Leak, State
from gasleak_ros.register.route import Route
from gasleak_ros.register.visibility import Visibility
from gasleak_ros.settings import Settings

# A plume that thins for this long, or for this many frames, still counts as seen throughout.
BRIDGE_S = 1.0
BRIDGE_FRAMES = 4
MAX_FAULT_KINDS = 20


@dataclass(frozen=True)
class Unreadable:
    """A message or file that could not be decoded, or that lost something on the way."""

    reason: str
    is_image: bool = True


Observation = Frame | Unreadable | AirTemperature | CameraProfile | Measurement


class Pipeline:
    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings = settings or Settings()
        cv2.setNumThreads(settings.threads)
        model = Path(settings.model).expanduser() if settings.model else SHIPPED
        site = SiteModel.load(model)
        self.networks = Networks.load(
            model, settings.threads, settings.gpu, grading_only=bool(site)
        )
        self.judge = SiteJudge(site, settings.range_m) if site else ShippedJudge()
        self.health = Health()
        self.radiometry = Radiometry(settings)
        self.calibration: Calibration | str | None = None  # as of the last look
        self.findings: Findings | None = None  # if the last frame was looked at
        self.book = LeakBook()
        self.coverage = Coverage()
        self.route = Route()
        self.last_refusal: str | None = None  # why a frame could not be used
        self.faults: Counter[str] = Counter()
        self.frames_read = self.frames_used = self.frames_refused = 0
        self.surroundings = Surroundings(settings)
        self.odometer = Odometer(self.surroundings)
        self.visibility = Visibility(self.surroundings)
        self.detector: Detector | None = None
        self._followers: dict[Track, Follower] = {}
        self._interrupted = False
        self._unfinished: Frame | None = None
        self._telemetry_rows = 0

    @property
    def confirmed(self) -> list[Leak]:
        return [leak for leak in self.book.leaks if leak.state is State.CONFIRMED]

    @property
    def graders(self) -> list[Grader]:
        """Those of the plumes now followed."""
        return [follower.grader for follower in self._followers.values()]

    def feed(self, observation: Observation) -> list[Leak]:
        """Take whatever came next from the sensors. Returns the leaks that it changed."""
        match observation:
            case Frame():
                self.finish_frame()
                self.frames_read += 1
                self.findings = None
                return self._take_frame(self.picture_rows(observation))
            case Unreadable():
                self.frames_read += observation.is_image
                self._count_fault(observation.reason, refused=observation.is_image)
            case AirTemperature() | CameraProfile():
                self.radiometry.add(observation)
            case _:
                self.surroundings.add(observation)
        return []

    def notices(self) -> list[str]:
        notices = self.coverage.notices()
        notices += [f"{reason} ({count}x)" for reason, count in self.faults.items()]
        if rows := self._telemetry_rows:
            notices.append(f"{rows} rows beyond the camera info's height were dropped as telemetry")
        if self.coverage.clear_share is None and isinstance(self.calibration, str):
            notices.append(f"whether a leak could have been seen is unknown: {self.calibration}")
        return notices + [
            f"a suspicion at {leak.last_seen_s:.1f} s, at {leak.where}, was neither confirmed "
            "nor ruled out"
            for leak in self.book.undecided
        ]

    def finish_frame(self) -> None:
        """What the last frame's results need not wait for. Call this when idle, or `feed` will."""
        frame, self._unfinished = self._unfinished, None
        if frame and self.detector:
            self.visibility.measure_range(frame, self.detector.view)
            for follower in self._followers.values():
                follower.grade(self.detector.view)

    def picture_rows(self, frame: Frame) -> Frame:
        """The frame without the rows that hold data in place of a picture."""
        profile, height = self.radiometry.profile, frame.size[1]
        if profile and height in profile.rows_by_height:
            return frame.rows(*profile.rows_by_height[height])
        picture = self.surroundings.without_telemetry(frame)
        self._telemetry_rows = height - picture.size[1] or self._telemetry_rows
        return picture

    def _take_frame(self, frame: Frame) -> list[Leak]:
        verdict = self.health.judge(frame)
        now_s = self.health.elapsed_s
        if verdict in (Verdict.OUT_OF_ORDER, Verdict.TOO_FAST):
            self._count_fault(verdict.value, refused=True)
        elif verdict in (Verdict.FROZEN, Verdict.FLAT):
            self.coverage.extend(now_s, Blindness[verdict.name])
        elif verdict is not Verdict.REPEAT:
            if verdict is Verdict.AFTER_GAP:
                self.coverage.extend(now_s, Blindness.GAP)
            changed = self._examine(frame, now_s, interrupted=verdict is not Verdict.FRESH)
            if self.odometer.place:
                sight = self.visibility.sight if self.coverage.clear else None
                self.route.extend(now_s, *self.odometer.place, sight)
            return changed + self.book.close_all_but(self._followers, unrefuted)
        return []

    def _examine(self, frame: Frame, now_s: float, interrupted: bool) -> list[Leak]:
        detector = self.detector
        if detector is None or not detector.view.fits(frame):
            self.detector = Detector(self.networks, self.settings, frame)
            self._followers = {}
            self.coverage.extend(now_s, Blindness.STARTING)
            return []

        examined, view = detector.frames_examined, detector.view
        motion = self.odometer.update(frame, self.visibility.sight)
        findings = self.findings = detector.update(frame, interrupted, motion)
        self.frames_used += detector.frames_examined - examined
        self._interrupted |= interrupted
        self._followers = {
            track: self._followers.get(track)
            or Follower(track, self.settings, self.networks, self.judge, self.surroundings)
            for track in detector.tracks
        }
        self._unfinished = frame

        changed = []
        blindness = self.coverage.blindness if view.ready else Blindness.STARTING
        if findings:
            calibration = self.calibration = self.radiometry.calibration(frame)
            blindness = self.visibility.judge(frame, view, calibration)
            if findings.shows_gas and not (detector.tracks or findings.sightings):
                blindness = Blindness.SOURCE_UNSEEN
            if findings.crowded:
                blindness = Blindness.TOO_MANY
            bridge_s = 0 if self._interrupted else max(BRIDGE_S, BRIDGE_FRAMES * view.step_s)
            for track, follower in self._followers.items():
                if track.in_view:
                    leak = follower.describe(frame, now_s, view, findings, calibration)
                    changed += self.book.enter(track, leak, bridge_s)
            self._interrupted = False
        self.coverage.extend(now_s, blindness, isinstance(self.calibration, Calibration))
        return changed

    def _count_fault(self, reason: str, refused: bool) -> None:
        self.frames_refused += refused
        self.last_refusal = reason if refused else self.last_refusal
        known = reason in self.faults or len(self.faults) < MAX_FAULT_KINDS
        self.faults[reason if known else "other faults"] += 1
