"""Grades one plume for as long as it is in view, resting once more windows would add little."""

import math

import numpy as np

from gasleak_ros.detect.view import View
from gasleak_ros.grade.crop import PlumeCrop, Scale
from gasleak_ros.grade.evidence import Evidence
from gasleak_ros.grade.judge import ShippedJudge
from gasleak_ros.grade.levels import Grade
from gasleak_ros.grade.summary import Window
from gasleak_ros.grade.windows import Windows
from gasleak_ros.networks import Networks

FIRST_SPELL_WINDOWS = 36
LATER_SPELL_WINDOWS = 12
REST_S = 10.0
# Past these, the crop is of the wrong place or size, and is cut afresh.
MAX_SOURCE_SHIFT_M = 0.06
MAX_PARALLAX_M = 0.16
MAX_SCALE_CHANGE = 0.08
MAX_AIR_CHANGE_K = 0.5
MIN_CONTRAST_K = 0.5


class Grader:
    def __init__(self, networks: Networks, judge: ShippedJudge) -> None:
        self.grade: Grade | None = None
        self.enhanced: np.ndarray | None = None
        self.window: Window | None = None  # the latest, for calibration to take
        self.waiting_for = "the plume was not in view for long enough"
        self._networks, self._judge = networks, judge
        self._evidence = Evidence()
        self._standing = True
        self._windows: Windows | None = None
        self._windows_left = FIRST_SPELL_WINDOWS
        self._rest_s = 0.0

    def interrupt(self) -> None:
        """The view was lost; the evidence so far stands."""
        self._windows = None

    def update(self, view: View, source_cell: np.ndarray, scale: Scale) -> None:
        if view.standing != self._standing:
            self._standing, self._windows = view.standing, None
            self._windows_left, self._rest_s = FIRST_SPELL_WINDOWS, 0
        if self._rest_s > 0:
            self._rest_s -= view.step_s
            return
        if self._windows is None or _outdated(self._windows.crop, view, source_cell, scale):
            self._windows = Windows(self._networks, PlumeCrop(view, source_cell, scale))
        window = self._windows.update(view)
        if window is None:
            return
        if abs(self._windows.crop.contrast_k) < MIN_CONTRAST_K:
            self.waiting_for = "the background behind the plume is as warm as the air"
            return
        self.window = window
        self.grade = self._evidence.add(self._judge.estimate(window, scale), view.standing)
        if view.standing:  # while driving, the crop shows more parallax than gas
            self.enhanced = self._windows.enhanced
        self._windows_left -= 1
        if self._windows_left == 0 and self._judge.rests:
            self._windows, self._windows_left, self._rest_s = None, LATER_SPELL_WINDOWS, REST_S


def _outdated(crop: PlumeCrop, view: View, source_cell: np.ndarray, scale: Scale) -> bool:
    shift_px = math.hypot(*((source_cell - crop.centre_cell) * view.grid.px_per_cell))
    if not view.standing:
        return shift_px * scale.m_per_px > MAX_PARALLAX_M
    return (
        shift_px * scale.m_per_px > MAX_SOURCE_SHIFT_M
        or abs(math.log(scale.m_per_px / crop.scale.m_per_px)) > MAX_SCALE_CHANGE
        or abs(scale.calibration.air_k - crop.scale.calibration.air_k) > MAX_AIR_CHANGE_K
    )
