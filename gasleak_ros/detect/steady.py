"""Lines a frame up with the background, in position and in brightness."""

from dataclasses import dataclass

import cv2
import numpy as np

SAMPLES = 2400
MAX_ROUNDS = 5
SETTLED_PX = 0.15
# A view with nothing to hold on to must not wander off with the plume.
PRIOR_SHIFT_PX = 0.5
_PRIOR = np.diag([PRIOR_SHIFT_PX**-2] * 3 + [1e-9] * 4)
OUTLIER_SIGMAS = 2.5


@dataclass(frozen=True)
class Fit:
    residual: np.ndarray  # what the motion and the tone curve leave of a difference
    motion: np.ndarray  # x, y, and roll as cells at the rim
    gain: float  # the frame is about gain * background + offset
    offset: float


class Steadier:
    """Robust Lucas-Kanade on shift and roll, solved together with the camera's tone curve.

    Frames come on the fine grid, twice the search grid, so that warping does not alias edges.
    """

    def __init__(self, background: np.ndarray) -> None:
        height, width = background.shape
        self._centre = np.array([width - 1, height - 1]) / 2
        self._radius_px = max(width, height) / 2
        down, across = np.indices(background.shape, dtype=np.float32)
        self._x = (across - float(self._centre[0])) / self._radius_px
        self._y = (down - float(self._centre[1])) / self._radius_px
        self._motion = np.zeros(3)  # x, y, and roll as pixels at the rim
        self.refer_to(background, np.ones_like(background))

    @property
    def shift_cells(self) -> np.ndarray:
        """How far the scene has moved across the search grid since the background began."""
        return self._motion[:2]

    def refer_to(self, background: np.ndarray, flicker: np.ndarray) -> None:
        """Take a newer background. Pixels that flicker, such as gas, get less say."""
        gx = cv2.Sobel(background, -1, 1, 0, ksize=1, scale=0.5)
        gy = cv2.Sobel(background, -1, 0, 1, ksize=1, scale=0.5)
        self._level, self._spread = float(background.mean()), float(background.std()) + 1e-6
        tone = (background - self._level) / self._spread
        bend = np.minimum(np.abs(tone), 3) * tone
        terms = [gx, gy, self._x * gy - self._y * gx, np.ones_like(tone), tone, bend, tone * tone]
        self._terms = np.stack(terms).reshape(len(terms), -1)

        # The steepest edges fix the position; an even spread of other pixels fixes the tone.
        steepness = np.zeros_like(background)
        steepness[3:-3, 3:-3] = (cv2.magnitude(gx, gy) / flicker)[3:-3, 3:-3]
        count = min(SAMPLES // 2, steepness.size // 4)
        steepest = np.argpartition(steepness.ravel(), -count)[-count:]
        self._samples = np.append(steepest, np.arange(0, steepness.size, steepness.size // count))
        self._design = self._terms[:, self._samples].astype(np.float64)
        self._flicker = flicker.ravel()[self._samples]

    def steady(self, fine: np.ndarray, background: np.ndarray) -> Fit:
        """Follow the camera's shaking, and subtract the background."""
        for _ in range(MAX_ROUNDS):
            warped = cv2.warpAffine(
                fine,
                self.to_frame[:2] * (1, 1, 2),
                fine.shape[::-1],
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                borderMode=cv2.BORDER_REPLICATE,
            )
            fit = self.explain(cv2.pyrDown(warped) - background)
            self._motion = self._motion - np.clip(fit.motion, -3, 3)
            if np.abs(fit.motion).max() < SETTLED_PX:
                break
        self._blank_border(fit.residual)
        return fit

    def explain(self, difference: np.ndarray, trust: np.ndarray | None = None) -> Fit:
        """Fit a small motion and a tone curve: reweighted least squares, with Cauchy weights."""
        design, flicker = self._design, self._flicker
        sampled = difference.ravel()[self._samples].astype(np.float64)
        if trust is not None and (kept := trust.ravel()[self._samples] > 0.99).any():
            design, flicker, sampled = design[:, kept], flicker[kept], sampled[kept]
        error = sampled / flicker
        for _ in range(4):
            rank = 2 * error.size // 3
            sigma = max(float(np.partition(np.abs(error), rank)[rank]), 1e-3)
            weighted = design / (flicker**2 * (sigma**2 + (error / OUTLIER_SIGMAS) ** 2))
            fit = np.linalg.solve(weighted @ design.T + _PRIOR, weighted @ sampled)
            error = (sampled - fit @ design) / flicker
        gain = float(np.clip(1 + fit[4] / self._spread, 0.1, 10))
        residual = difference - (fit.astype(np.float32) @ self._terms).reshape(difference.shape)
        offset = float(fit[3]) - (gain - 1) * self._level
        return Fit(residual / gain, fit[:3] / gain, gain, offset)

    @property
    def to_frame(self) -> np.ndarray:
        """The (3, 3) map from the background's cells to the latest frame's."""
        x, y, roll_px = self._motion
        matrix, degrees = np.eye(3), -np.degrees(roll_px / self._radius_px)
        matrix[:2] = cv2.getRotationMatrix2D(tuple(self._centre), degrees, 1)
        matrix[:2, 2] += x, y
        return matrix

    def _blank_border(self, residual: np.ndarray) -> None:
        """The rim holds what this frame, or the first, did not see."""
        x, y = (1 + np.ceil(np.abs(self._motion[:2]) + abs(self._motion[2]))).astype(int)
        residual[:y] = residual[-y:] = residual[:, :x] = residual[:, -x:] = 0
