"""The plume's surroundings in physical units, so that one network serves every site.

The crop is a fixed size in metres around the source, upright. Its signal is the share by which gas
pulls a pixel toward the air temperature, divided by the camera's sensitivity.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from gasleak_ros.camera.radiometry import Calibration
from gasleak_ros.detect.grid import CELL_TO_FINE, carry
from gasleak_ros.detect.view import View

CROP_PX = 48
CROP_M = 0.64
MEMORY_S = 1.5
MIN_MEMORY_FRAMES = 12
# Below this contrast with the air, dividing by it would only amplify noise.
FAINT_CONTRAST_K = 0.7
CONTEXT_CHANNELS = 15
CONTEXT_FLOW_X = (7, 10)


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
        self._moments = np.zeros((9, CROP_PX, CROP_PX), np.float32)

    @property
    def centre_cell(self) -> np.ndarray:
        return carry(self._to_cells, np.full(2, (self._side - 1) / 2))

    def update(self, view: View) -> np.ndarray:
        """Take the view's latest frame; return its flicker signal (CROP_PX, CROP_PX)."""
        contrast_k = self._resample(view)
        self.frames += 1
        self._step_s = view.step_s or self._step_s
        share = max(min(self._step_s / MEMORY_S, 1 / MIN_MEMORY_FRAMES), 1 / self.frames)
        departure_k = contrast_k - self._mean_k
        self._mean_k += share * departure_k
        if self.frames == 1:
            return self._previous

        signal = -departure_k * self._per_kelvin()
        change = signal - self._previous
        moments = [signal * signal, change * change, signal * signal * signal]
        between = (signal + self._previous) / 2
        for blur_px in (0.6, 2.0):  # slow and fast gas
            smooth, moved = (cv2.GaussianBlur(x, (0, 0), blur_px) for x in (between, change))
            gx, gy = (cv2.Sobel(smooth, -1, *d, ksize=1, scale=0.5) for d in ((1, 0), (0, 1)))
            moments += [-moved * gx, -moved * gy, gx * gx + gy * gy]
        self._moments += max(share, 1 / (self.frames - 1)) * (np.stack(moments) - self._moments)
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
        mean_k, gain = self._mean_k, self.scale.calibration.profile.absorption_gain
        per_kelvin = self._per_kelvin()
        visible = mean_k * per_kelvin * gain
        power, agitation, skew, *flows = self._moments
        cleared_k = self._clearest_k - cv2.GaussianBlur(np.abs(mean_k), (3, 3), 0.6)
        channels = [
            2 * visible - 1,
            np.arcsinh((self.contrast_k - mean_k) * per_kelvin),
            np.arcsinh(2 * (cv2.blur(mean_k, (11, 11)) - mean_k) * per_kelvin),
            np.arcsinh(3 * cleared_k * np.abs(per_kelvin)),
            np.arcsinh(6 * np.sqrt(power)),
            np.arcsinh(6 * np.sqrt(agitation)),
            0.5 * skew / (power + 1e-3) ** 1.5,
        ]
        m_s_per_px = CROP_M / CROP_PX / self._step_s
        for flow_x, flow_y, texture in (flows[:3], flows[3:]):
            weight = cv2.blur(texture, (3, 3)) + 2e-5
            channels += [
                np.arcsinh(4 * m_s_per_px * cv2.blur(flow, (3, 3)) / weight)
                for flow in (flow_x, flow_y)
            ]
            channels.append(np.arcsinh(20 * np.sqrt(texture)))
        channels.append(np.full_like(mean_k, math.log(30 * self._step_s)))
        channels.append(
            np.full_like(mean_k, math.log(550 / self.scale.calibration.profile.knee_ppm_m))
        )
        return np.clip(np.stack(channels), -4, 4)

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
