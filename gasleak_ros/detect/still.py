"""The view of a camera that stands still, or only shakes: one background, learnt over seconds."""

import cv2
import numpy as np

from gasleak_ros.camera.tones import median
from gasleak_ros.detect.background import Background
from gasleak_ros.detect.steady import Steadier

WARM_UP_FRAMES = 6
WARM_UP_S = 0.25
REFRESH_FRAMES = 15
MAX_SHIFT_CELLS = 6.0
MAX_GAIN = 6.0
# By how much the typical pixel differs from the background when the camera may have moved...
DISTURBED_NOISES = 2.0
# ...and when this is surely another view.
CHANGED_NOISES = 12.0
CHANGED_SPREADS = 0.1


class StillView:
    def __init__(self, fine: np.ndarray, quantum: float) -> None:
        self.background = Background(cv2.pyrDown(fine), quantum)
        self.to_frame = np.eye(3)  # from the background's cells to the latest frame's
        self.gain, self.offset = 1.0, 0.0  # the frame is about gain * background + offset
        self.disturbed = False
        self._steadier = Steadier(self.background.mean)
        self._noise = np.inf
        self._age_s = 0.0

    @property
    def ready(self) -> bool:
        """Whether there have been enough frames to tell flicker from noise."""
        return self.background.frames >= WARM_UP_FRAMES and self._age_s >= WARM_UP_S

    def update(self, fine: np.ndarray, step_s: float) -> bool:
        """Take the next frame. False means that the camera has left this view."""
        background = self.background
        fit = self._steadier.steady(fine, background.mean)
        self.to_frame, self.gain, self.offset = self._steadier.to_frame, fit.gain, fit.offset
        typical = median(np.abs(fit.residual[4::8, 4::8]))
        self.disturbed = typical > DISTURBED_NOISES * self._noise
        lost = np.abs(self._steadier.shift_cells).max() > MAX_SHIFT_CELLS
        if (
            lost
            or not 1 / MAX_GAIN < fit.gain < MAX_GAIN
            or (
                typical > CHANGED_NOISES * self._noise
                and typical > CHANGED_SPREADS * float(background.mean.std())
            )
        ):
            return False
        self._age_s += step_s
        background.update(fit.residual, step_s)
        if background.frames in (4, 8) or background.frames % REFRESH_FRAMES == 0:
            self._noise = background.noise
            flicker = cv2.blur(background.flicker, (3, 3)) + self._noise
            self._steadier.refer_to(background.mean, flicker)
        return True
