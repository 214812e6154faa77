"""The plume's surroundings in physical units, so that one network serves every site.

The crop is a fixed size in metres around the source, upright. Its signal is the share by which gas
pulls a pixel toward the air temperature, divided by the camera's sensitivity.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from gasleak_ros.camera.radiometry import Calibration
from gasleak_ros.detect.grid import CELL_TO_FINE, carry
from gasleak_ros.detect.view import View
from gasleak_ros.grade.drift import Drift

CROP_PX = 48
CROP_M = 0.64
MEMORY_S = 1.5
MIN_MEMORY_FRAMES = 12
OLD_FRAMES = 100  # past which a crop's age changes little
# Below this contrast with the air, dividing by it would only amplify noise.
FAINT_CONTRAST_K = 0.7
# Site models keep the network that they were fitted on, so channels are only ever added at the end.
CONTEXT_CHANNELS = 27
CONTEXT_FLOW_X = (7, 10, 15, 18, 21)


@dataclass(frozen=True)
class Scale:
    """What turns counts into temperatures and pixels into metres at the source."""

    calibration: Calibration
    m_per_px: float
    roll_rad: float = 0.0  # from the image's up to the world's, clockwise
    range_share_sigma: float = 0.0


class PlumeCrop:
    """It is pinned to the background, and so follows it when the camera shakes or drives."""

    def __init__(self, view: View, source_cell: np.ndarray, scale: Scale) -> None:
        self.scale = scale
        cells = CROP_M / scale.m_per_px / view.grid.px_per_cell[0]
        # Sampled finely and then averaged down, so that no pixel's photons are wasted.
        self._side = CROP_PX * min(math.ceil(2 * cells / CROP_PX / 1.5), 8)
        cos, sin = (f(scale.roll_rad) * cells / self._side for f in (math.cos, math.sin))
        self._to_cells = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        self._to_cells[:2, 2] = source_cell - self.centre_cell
        self.frames = 0
        self._step_s = 1.0
        self._mean_k, self._clearest_k, self._previous = np.zeros((3, CROP_PX, CROP_PX), np.float32)
        self._inside = np.ones_like(self._mean_k)  # in the image on every frame so far
        self._moments = np.zeros((3, CROP_PX, CROP_PX), np.float32)
        self._drift = Drift((CROP_PX, CROP_PX))

    @property
    def centre_cell(self) -> np.ndarray:
        return carry(self._to_cells, np.full(2, (self._side - 1) / 2))

    def update(self, view: View) -> np.ndarray:
        """Take the view's latest frame; return its flicker signal (CROP_PX, CROP_PX)."""
        contrast_k = self._resample(view)
        self.frames += 1
        # The mean step, since the motion is averaged too, and some frames get lost.
        step_s = view.step_s or self._step_s
        self._step_s += (step_s - self._step_s) / min(max(self.frames - 1, 1), MIN_MEMORY_FRAMES)
        share = max(min(self._step_s / MEMORY_S, 1 / MIN_MEMORY_FRAMES), 1 / self.frames)
        departure_k = contrast_k - self._mean_k
        self._mean_k += share * departure_k
        if self.frames == 1:
            return self._previous

        signal = -departure_k * self._per_kelvin()
        change = signal - self._previous
        moments = [signal * signal, change * change, signal * signal * signal]
        moment_share = max(share, 1 / (self.frames - 1))
        self._moments += moment_share * (np.stack(moments) - self._moments)
        self._drift.update(self._previous, signal, moment_share, step_s / self._step_s)
        self._previous = (1 - share) * signal

        # The clearest recent moment bounds the steady gas that the mean has swallowed.
        size_k = cv2.GaussianBlur(np.abs(contrast_k), (3, 3), 0.6)
        self._clearest_k += share / 4 * (size_k - self._clearest_k)
        np.maximum(self._clearest_k, size_k, out=self._clearest_k)
        return signal

    @property
    def contrast_k(self) -> float:
        """The background's temperature above the air's, where the plume flickers."""
        order = np.argsort(self._mean_k, axis=None)
        weight = np.cumsum((self._moments[0] * self._mean_k**2).ravel()[order])
        return float(self._mean_k.ravel()[order[np.searchsorted(weight, weight[-1] / 2)]])

    def context(self) -> np.ndarray:
        """What the last seconds say (CONTEXT_CHANNELS, CROP_PX, CROP_PX), beyond one window."""
        per_kelvin, profile = self._per_kelvin(), self.scale.calibration.profile
        channels = [
            *self._gas_maps(per_kelvin),
            *self._rough_flow_maps(),
            self._uniform(math.log(30 * self._step_s)),
            self._uniform(math.log(550 / profile.knee_ppm_m)),
            *self._velocity_maps(per_kelvin),
            self._uniform(math.log(min(self.frames, OLD_FRAMES) / 40)),
        ]
        return np.clip(np.stack(channels), -4, 4)

    def _gas_maps(self, per_kelvin: np.ndarray) -> list[np.ndarray]:
        """Where gas would show, three views of its steady part, and three of its flicker."""
        mean_k, gain = self._mean_k, self.scale.calibration.profile.absorption_gain
        power, agitation, skew = self._moments
        cleared_k = self._clearest_k - cv2.GaussianBlur(np.abs(mean_k), (3, 3), 0.6)
        return [
            2 * mean_k * per_kelvin * gain - 1,
            np.arcsinh((self.contrast_k - mean_k) * per_kelvin),
            np.arcsinh(2 * (cv2.blur(mean_k, (11, 11)) - mean_k) * per_kelvin),
            np.arcsinh(3 * cleared_k * np.abs(per_kelvin)),
            np.arcsinh(6 * np.sqrt(power)),
            np.arcsinh(6 * np.sqrt(agitation)),
            0.5 * skew / (power + 1e-3) ** 1.5,
        ]

    def _rough_flow_maps(self) -> Iterator[np.ndarray]:
        """For two blurs: the flow across the eddies' edges in x and y, and how sharp those are."""
        for flow_x, flow_y, xx, yy, _ in self._drift.products[:2]:
            weight = cv2.blur(xx + yy, (3, 3)) + 2e-5
            for flow in (flow_x, flow_y):
                yield np.arcsinh(4 * self._m_s_per_px * cv2.blur(flow, (3, 3)) / weight)
            yield np.arcsinh(20 * np.sqrt(xx + yy))

    def _velocity_maps(self, per_kelvin: np.ndarray) -> Iterator[np.ndarray]:
        """For each blur: x, y and speed. Then two maps of how far to trust them."""
        # A shaking edge flickers too, but goes nowhere.
        slope = cv2.dilate(np.hypot(*np.gradient(self._mean_k)), np.ones((3, 3))) * per_kelvin
        smooth = cv2.GaussianBlur(1 / (1 + slope * slope / 4), (0, 0), 1)
        for velocity in 4 * self._m_s_per_px * self._drift.velocities_px(smooth**4):
            yield from np.arcsinh(velocity)
            yield 2 * np.log(np.hypot(*velocity) + 0.3) - 1
        yield np.arcsinh(40 * np.sqrt(self._drift.products[2, 2:4].sum(0)))
        yield 2 * smooth - 1

    @property
    def _m_s_per_px(self) -> float:
        return CROP_M / CROP_PX / self._step_s

    def _uniform(self, value: float) -> np.ndarray:
        return np.full_like(self._mean_k, value)

    def _per_kelvin(self) -> np.ndarray:
        mean_k, gain = self._mean_k, self.scale.calibration.profile.absorption_gain
        return self._inside * mean_k / (mean_k * mean_k + FAINT_CONTRAST_K**2) / gain

    def _resample(self, view: View) -> np.ndarray:
        """The crop's temperature above the air's."""
        if self.frames:
            self._to_cells = view.step @ self._to_cells
        if not self.frames or not view.standing:
            interior = np.pad(
                np.ones((view.grid.size[1] - 4, view.grid.size[0] - 4), np.float32), 2
            )
            inside = self._cut(interior, self._to_cells, cv2.BORDER_CONSTANT) > 0.99
            self._inside *= inside
        counts = self._cut(view.fine, CELL_TO_FINE @ self._to_cells, cv2.BORDER_REPLICATE)
        return self.scale.calibration.above_air_k(view.in_first_tones(counts))

    def _cut(self, image: np.ndarray, homography: np.ndarray, border: int) -> np.ndarray:
        flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (self._side, self._side)
        large = cv2.warpPerspective(image, homography, size, flags=flags, borderMode=border)
        return cv2.resize(large, (CROP_PX, CROP_PX), interpolation=cv2.INTER_AREA)
