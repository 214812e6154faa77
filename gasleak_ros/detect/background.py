"""What the steadied view looks like on average, and how each pixel flickers about that.

A leak is already flowing when the robot arrives, so the mean swallows the plume's steady part.
What gives it away is the flicker: how strong it is, how fast, how lopsided, and where it travels.
"""

import cv2
import numpy as np

from gasleak_ros.camera.tones import extremes

MEMORY_S = 1.0
MIN_MEMORY_FRAMES = 8
LATELY_SHARE = 0.4
NEAR_CELLS = 6
RESTLESS_NOISES = 6.0
CHANNELS = 12
# Channels that hold x and y components, and those whose sign follows bright against dark.
FLOW_X, FLOW_Y = 3, 4
SIGNED = (5, 6, 7, 8, 9)


def _near(cell: np.ndarray) -> tuple[slice, ...]:
    x, y = np.rint(cell).astype(int)
    return tuple(slice(max(at - NEAR_CELLS, 0), max(at, 0) + NEAR_CELLS + 1) for at in (y, x))


class Background:
    def __init__(self, first: np.ndarray, quantum: float) -> None:
        """`quantum` is the smallest step between pixel values."""
        self.mean = first.copy()
        self.frames = 1
        self._quantum = quantum
        self._residual = np.zeros_like(first)
        self._change = np.zeros_like(first)
        self._lately = np.zeros_like(first)
        self._moments = np.zeros((5, *first.shape), np.float32)

    def update(self, residual: np.ndarray, step_s: float) -> None:
        """Take one frame, as its difference from `mean`."""
        share = min(step_s / MEMORY_S, 1 / MIN_MEMORY_FRAMES)
        change = self._change = residual - self._residual
        between = residual + self._residual
        square = residual * residual
        moments = (
            square,
            change * change,
            change * cv2.Sobel(between, -1, 1, 0, ksize=1),
            change * cv2.Sobel(between, -1, 0, 1, ksize=1),
            square * residual,
        )
        for moment, average in zip(moments, self._moments, strict=True):
            cv2.accumulateWeighted(moment, average, max(share, 1 / self.frames))
        cv2.accumulateWeighted(moments[1], self._lately, max(LATELY_SHARE, 1 / self.frames))
        self.frames += 1
        share = max(share, 1 / self.frames)
        self.mean += share * residual
        self._residual = (1 - share) * residual

    @property
    def residual(self) -> np.ndarray:
        """The latest frame's difference from the mean."""
        return self._residual

    @property
    def flicker(self) -> np.ndarray:
        """Each pixel's root-mean-square difference from the mean."""
        return np.sqrt(self._moments[0])

    @property
    def noise(self) -> float:
        """The flicker of the quiet part of the view. Codecs can make that zero, hence the floor."""
        quiet = np.sort(self._moments[0, 2::4, 2::4], axis=None)
        return float(np.hypot(np.sqrt(quiet[quiet.size // 3]), 0.15 * self._quantum))

    def liveliness(self, cell: np.ndarray) -> float:
        """How much a place changed in the last few frames, as a share of how much it usually does.

        Near 1 at a leak, which never pauses; near 0 on the trail of something that has passed.
        """
        near = _near(cell)
        return float(self._lately[near].sum() / (self._moments[1][near].sum() + 1e-12))

    def restless(self, cell: np.ndarray) -> bool:
        """Whether a place has changed, in the last few frames, by far more than noise would."""
        return float(self._lately[_near(cell)].mean()) > (RESTLESS_NOISES * self.noise) ** 2

    def features(self) -> np.ndarray:
        """The finder's input (CHANNELS, height, width), free of the camera's units."""
        noise = self.noise
        mean = self.mean - float(self.mean[::4, ::4].mean())
        low, high = extremes(mean[::3, ::3])
        span = high - low + 10 * noise
        power, agitation, flow_x, flow_y, skew = self._moments
        power, agitation = power + noise**2, agitation + noise**2
        rms = np.sqrt(power)
        travel = -0.5 / cv2.blur(np.sqrt(power * agitation), (3, 3))
        edges = cv2.magnitude(
            cv2.Sobel(mean, -1, 1, 0, ksize=1), cv2.Sobel(mean, -1, 0, 1, ksize=1)
        )
        channels = [
            cv2.log(rms / noise) - 0.5,
            0.5 * cv2.log(agitation / noise**2) - 0.5,
            0.5 * cv2.log(1 + edges / (4 * noise)) - 0.5,
            2 * cv2.blur(flow_x, (3, 3)) * travel,
            2 * cv2.blur(flow_y, (3, 3)) * travel,
            0.5 * np.arcsinh(self._residual / noise),
            0.5 * np.arcsinh(self._change / noise),
            0.5 * skew / (power * rms),
            0.5 * np.arcsinh((mean - cv2.blur(mean, (15, 15))) / (4 * noise)),
            2 * mean / span,
            0.5 * cv2.log(rms / span) + 2,
            np.full_like(mean, 4 / np.sqrt(min(self.frames, 30)) - 1),
        ]
        features = np.empty((CHANNELS, *mean.shape), np.float32)
        for channel, into in zip(channels, features, strict=True):
            channel.clip(-4, 4, out=into)
        return features
