"""Works out whether a level 1 leak would show, from contrast, noise, range and speed."""

import numpy as np

from gasleak_ros.camera.frame import Frame
from gasleak_ros.camera.radiometry import Calibration
from gasleak_ros.detect.view import View
from gasleak_ros.locate.ranging import Depth, Sight
from gasleak_ros.locate.surroundings import Surroundings
from gasleak_ros.register.coverage import Blindness

# 2.5 L/min, 10 cm wide, moving at 0.5 m/s.
LEVEL_1_COLUMN_PPM_M = 800.0
LEVEL_1_WIDTH_M = 0.1
# A plume narrower than this on the search grid is diluted in it.
RESOLVED_CELLS = 5.0
# How far the signal must stand above the view's noise, and over how much of the view.
NEEDED_NOISES = 8.0
NEEDED_SHARE = 0.5
# A hole must stay in view for long enough to be confirmed.
NEEDED_S = 0.7
NEEDED_FRAMES = 14
# A level 1 leak takes 3% off the contrast, so a scene needs this many for it to cross half a step.
NEEDED_GREY_LEVELS = 16
RANGE_PERIOD_S = 1.0
RETRY_S = 0.2


class Visibility:
    def __init__(self, surroundings: Surroundings) -> None:
        self.sight = Sight((0.0, 0.0), None)
        self.range_lack: str | None = None
        self._surroundings = surroundings
        self._ranged_s = -np.inf
        self._dilution = 1.0

    def judge(self, frame: Frame, view: View, calibration: Calibration | str) -> Blindness | None:
        if view.passing_per_s * max(NEEDED_S, NEEDED_FRAMES * view.step_s) > 1:
            return Blindness.TOO_FAST
        if isinstance(calibration, str):
            levels = np.ptp(view.background.mean) if frame.pixels.dtype == np.uint8 else np.inf
            return Blindness.COARSE if levels < NEEDED_GREY_LEVELS else None
        contrast_k = np.abs(calibration.above_air_k(view.background.mean[2::4, 2::4]))
        share = calibration.profile.absorbed_share(LEVEL_1_COLUMN_PPM_M) * self._dilution
        noise_k = view.background.noise * calibration.kelvin_per_count
        signal_to_noise = float(np.quantile(contrast_k, 1 - NEEDED_SHARE) * share / noise_k)
        return None if signal_to_noise >= NEEDED_NOISES else Blindness.NO_CONTRAST

    def measure_range(self, frame: Frame, view: View) -> None:
        """With no range to go by, the scene is taken to be at a tunnel's distance."""
        if abs(frame.time_s - self._ranged_s) < (RETRY_S if self.range_lack else RANGE_PERIOD_S):
            return
        self._ranged_s, lens = frame.time_s, self._surroundings.lens(frame)
        if isinstance(lens, str):
            self.range_lack = lens
            return
        depth = self._surroundings.depth(frame, lens, np.array([0.0, 0.0, 1.0]))
        self.range_lack = depth if isinstance(depth, str) else None
        depth_m = depth.metres if isinstance(depth, Depth) else None
        self.sight = Sight((lens.width / 2 / lens.fx, lens.height / 2 / lens.fy), depth_m)
        cells_per_rad = lens.fx / float(view.grid.px_per_cell[0])
        width_cells = LEVEL_1_WIDTH_M * cells_per_rad / depth_m if depth_m else RESOLVED_CELLS
        self._dilution = min(width_cells / RESOLVED_CELLS, 1.0) ** 2
