"""Lines a frame up with the background, in position and in brightness."""

from dataclasses import dataclass

import cv2
import numpy as np

SAMPLES = 1800
MAX_ROUNDS = 4
SETTLED_PX = 0.15
# A view with nothing to hold on to must not wander off with the plume.
PRIOR_SHIFT_PX = 0.5
OUTLIER_SIGMAS = 2.5
_DAMPING = 1 + 1e-7 * np.eye(7)
_PRIOR = np.diag([PRIOR_SHIFT_PX**-2] * 3 + [1e-9] * 4)
STEEP = 20.0  # times the typical slope


@dataclass(frozen=True)
class Fit:
    residual: np.ndarray  # what the motion and the tone curve leave of a difference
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
        rows, columns = np.divmod(self._samples, background.shape[1])
        self._places = np.dstack([columns, rows]).astype(np.float32)
        self._design = self._terms[:, self._samples].astype(np.float64)
        self._flicker = flicker.ravel()[self._samples].astype(np.float64)
        # Else the few very steep edges of steam or a person would outvote the whole wall.
        slopes = np.hypot(*self._design[:2])
        typical = max(np.median(slopes[count:]), 1e-3 * slopes[:count].mean(), 1e-9)
        self._flicker *= 1 + slopes / (STEEP * typical)
        # The curve's terms overlap, so its gain and offset are those of the nearest straight line.
        self._as_line = self._terms[3:5] @ self._terms[3:].T / tone.size
        self._rough: np.ndarray | None = None

    def steady(self, fine: np.ndarray, background: np.ndarray) -> Fit:
        """Follow the camera's shaking, and subtract the background."""
        self._catch_up(fine, background)
        for _ in range(MAX_ROUNDS):
            warped = cv2.warpAffine(
                fine,
                self.to_frame[:2] * (1, 1, 2),
                fine.shape[::-1],
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                borderMode=cv2.BORDER_REPLICATE,
            )
            difference = cv2.pyrDown(warped) - background
            sampled = difference.ravel()[self._samples]
            amounts = self._rough @ sampled if self._rough is not None else np.zeros(7)
            amounts, self._rough = self._solve(self._design, self._flicker, sampled, amounts)
            self._move(amounts)
            if np.abs(amounts[:3]).max() < SETTLED_PX * self._gain(amounts):
                break
        fit = self._subtract(difference, amounts)
        self._blank_border(fit.residual)
        return fit

    def _catch_up(self, fine: np.ndarray, background: np.ndarray) -> None:
        """A rough step from the samples alone, by the last frame's solver, saves a whole warp."""
        if self._rough is not None:
            places = cv2.transform(self._places, self.to_frame[:2])
            seen = cv2.remap(
                cv2.pyrDown(fine), places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
            )
            amounts = self._rough @ (seen[0] - background.ravel()[self._samples])
            if np.abs(amounts[:3]).max() >= SETTLED_PX:
                self._move(amounts)

    def _move(self, amounts: np.ndarray) -> None:
        self._motion = self._motion - (amounts[:3] / self._gain(amounts)).clip(-3, 3)

    def explain(self, difference: np.ndarray, trusted: np.ndarray) -> Fit:
        """Fit a small motion and a tone curve where `trusted` is 1, and take them away."""
        kept = trusted.ravel()[self._samples] > 0.99
        kept |= not kept.any()
        sampled = difference.ravel()[self._samples[kept]]
        amounts, _ = self._solve(self._design[:, kept], self._flicker[kept], sampled, np.zeros(7))
        return self._subtract(difference, amounts)

    def _solve(
        self, design: np.ndarray, flicker: np.ndarray, sampled: np.ndarray, amounts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Reweighted least squares (Cauchy), from a first guess. Also returns its linear solver."""
        rank = 2 * sampled.size // 3
        for _ in range(2 if amounts.any() else 4):
            error = np.abs(sampled - amounts @ design) / flicker
            sigma = max(float(np.partition(error, rank)[rank]), 1e-3)
            weighted = design * (1 / (flicker**2 * (sigma**2 + (error / OUTLIER_SIGMAS) ** 2)))
            normal = weighted @ design.T
            # In a picture of two or three tones, the curve's terms are the same term.
            inverse = np.linalg.inv(normal * _DAMPING + _PRIOR)
            amounts = inverse @ (weighted @ sampled)
        return amounts, inverse @ weighted

    def _gain(self, amounts: np.ndarray) -> float:
        return min(max(1 + float(self._as_line[1] @ amounts[3:]) / self._spread, 0.1), 10)

    def _subtract(self, difference: np.ndarray, amounts: np.ndarray) -> Fit:
        gain = self._gain(amounts)
        residual = difference - (amounts.astype(np.float32) @ self._terms).reshape(difference.shape)
        return Fit(
            residual / gain, gain, float(self._as_line[0] @ amounts[3:]) - (gain - 1) * self._level
        )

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
