"""Decides whether a plume can be graded, and reads windows as shipped or by a site model."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from gasleak_ros.camera.frame import Frame
from gasleak_ros.camera.radiometry import Calibration
from gasleak_ros.detect.view import View
from gasleak_ros.grade.crop import Scale
from gasleak_ros.grade.levels import SIGMAS_90
from gasleak_ros.grade.site import InputKind, SiteModel, nominal_scale
from gasleak_ros.grade.summary import Window

# An allowance for real plumes differing from the simulated ones that the CRNN learnt from.
SIMULATION_LOG_SIGMA = 0.15
# The column grows faster than the signal does, so an error in sensitivity is magnified.
SENSITIVITY_EXPONENT = 1.3
MATURE_FRAMES = 45


@dataclass(frozen=True)
class Reach:
    """The picture's scale at the source."""

    m_per_px: float
    share_sigma: float
    roll_rad: float


@dataclass(frozen=True)
class Estimate:
    log_rate: float
    log_sigma: float  # of this window
    common_log_sigma: float  # which all windows share


class ShippedJudge:
    """Needs true temperatures and a true size."""

    rests = True

    def scale(
        self, frame: Frame, view: View, calibration: Calibration | str, reach: Reach | str
    ) -> Scale | str:
        if isinstance(calibration, str) or isinstance(reach, str):
            return "; ".join(lack for lack in (calibration, reach) if isinstance(lack, str))
        return Scale(calibration, reach.m_per_px, reach.roll_rad, reach.share_sigma)

    def estimate(self, window: Window, scale: Scale) -> Estimate:
        factor = scale.calibration.profile.sensitivity_factor
        camera = SENSITIVITY_EXPONENT * math.log(factor) / SIGMAS_90
        # Width and speed both scale with range, so its error counts twice.
        own = math.hypot(window.log_sigma, 2 * scale.range_share_sigma)
        return Estimate(window.log_rate, own, math.hypot(SIMULATION_LOG_SIGMA, camera))


class SiteJudge(ShippedJudge):
    """Needs the kind of input that its model learnt from. With no model yet, it takes any."""

    def __init__(self, model: SiteModel | None, given_range_m: float | None) -> None:
        self.kind: InputKind | None = None
        self.rests = model is not None
        self._model, self._range_m = model, given_range_m
        self._step_s = math.inf

    def scale(
        self, frame: Frame, view: View, calibration: Calibration | str, reach: Reach | str
    ) -> Scale | str:
        if not frame.timed:
            return "no frame rate (give --fps)"
        known = calibration if isinstance(calibration, Calibration) else None
        ranged, range_m = reach if isinstance(reach, Reach) else None, self._range_m
        if self._model:  # What training went without is set aside here too.
            known = known if self._model.input.camera else None
            ranged = ranged if self._model.input.geometry == "range and lens" else None
            range_m = None if self._model.input.geometry == "none" else range_m
        geometry: Literal["range and lens", "range", "none"] = "range" if range_m else "none"
        self._step_s = min(1.1 * self._step_s, view.step_s)  # a lost frame is no change of rate
        self.kind = InputKind(
            size=frame.size,
            pixel_type=frame.pixels.dtype.name,
            fps=1 / self._step_s,
            camera=known.profile.name if known else None,
            geometry="range and lens" if ranged else geometry,
        )
        if self._model and (difference := self._model.input.differs_from(self.kind)):
            return f"the site model was trained on {difference}"
        scale = nominal_scale(view, known, ranged.m_per_px if ranged else None, range_m)
        return replace(scale, roll_rad=ranged.roll_rad) if ranged else scale

    def estimate(self, window: Window, scale: Scale) -> Estimate:
        model = self._model
        if model is None:
            return super().estimate(window, scale)
        head = model.head_for(features := window.features())
        log_rate = head.log_rate(features)
        low, high = map(math.log, model.rates_lpm)
        beyond = max(low - log_rate, log_rate - high, 0)  # what it never saw, it knows less of
        youth = max(MATURE_FRAMES / window.frames, 1)
        return Estimate(log_rate, head.log_sigma * youth, math.hypot(head.log_sigma / 2, beyond))
