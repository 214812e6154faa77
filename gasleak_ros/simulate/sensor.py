"""A microbolometer and its faults: from scene temperatures to 16-bit counts."""

import cv2
import numpy as np

from gasleak_ros.camera.profile import CameraProfile
from gasleak_ros.simulate.conditions import Conditions
from gasleak_ros.simulate.randomness import Wander, log_uniform

THERMAL_LAG_S = 0.01
MAX_COUNT = 65535


class Sensor:
    def __init__(
        self, rng: np.random.Generator, conditions: Conditions, profile: CameraProfile
    ) -> None:
        self._rng = rng
        self._shape = height, width = conditions.height, conditions.width
        self._kelvin_per_count = profile.kelvin_per_count or 0.01
        self._kelvin_at_zero = profile.kelvin_at_zero
        self.noise_k = rng.uniform(*conditions.noise_mk) / 1000
        # Drawing fresh noise would cost more than the rest of the frame; a random slice is enough.
        self._noise_bank = rng.standard_normal(3 * height * width, np.float32)
        self._blur_px = rng.uniform(0.3, 1.0) * max(width / 640, 0.6)
        self._line_noise_k = [self.noise_k * log_uniform(rng, 0.03, 0.5) for _ in range(2)]
        self._edge_jitter_px = (
            log_uniform(rng, 0.005, 0.2) * (rng.random() < 0.5) * min(width / 480, 1)
        )
        self._lagged: np.ndarray | None = None
        self._lag_share = float(np.exp(-1 / conditions.fps / THERMAL_LAG_S))

        self._pattern_k = self.noise_k * log_uniform(rng, 0.2, 2)
        self._drift = Wander(rng, np.array([1, log_uniform(rng, 0.005, 0.1)]), (8, 120))
        self._calibrate()
        count = rng.integers(0, 40) * (rng.random() < 0.7)
        self._dead = rng.integers(height * width, size=count)
        self._dead_offset_k = rng.normal(0, 1, count) * log_uniform(rng, 0.3, 300)
        self._blinking = rng.random(count) < 0.15

        soon = rng.random() < conditions.shutter_chance
        self._freeze_from_s = rng.uniform(0.2, 5) if soon else rng.uniform(60, 180)
        self._freeze_s = log_uniform(rng, 0.5, 3)
        self._counts = np.zeros(self._shape, np.uint16)
        self._rng = np.random.default_rng([int(rng.integers(2**32)), conditions.take])

    def frozen(self, time_s: float) -> bool:
        return 0 <= time_s - self._freeze_from_s < self._freeze_s

    def read(self, kelvin: np.ndarray, time_s: float) -> np.ndarray:
        if self.frozen(time_s):
            return self._counts
        if time_s > self._freeze_from_s:
            self._calibrate()
            self._freeze_from_s = time_s + self._rng.uniform(60, 180)

        image = cv2.GaussianBlur(kelvin, (5, 5), self._blur_px)
        if self._lagged is not None:
            image = cv2.addWeighted(image, 1 - self._lag_share, self._lagged, self._lag_share, 0)
        self._lagged = image
        rows, columns = self._line_noise()
        pattern_drift, offset_k = self._drift.at(time_s).tolist()
        noise = self.noise_k * self._white() + self._pattern + pattern_drift * self._drifting
        noise += self._line_noise_k[0] * rows + offset_k
        noise += self._line_noise_k[1] * columns
        if self._edge_jitter_px:
            # Aliasing, and the parallax of a shaking mount, make sharp edges crawl.
            for order, lines in (((1, 0), columns), ((0, 1), rows)):
                slope = cv2.Sobel(image, -1, *order, ksize=1, scale=self._edge_jitter_px / 2)
                noise += slope * (self._white() + lines)
        stuck = ~self._blinking | (self._rng.random(len(self._dead)) < 0.5)
        noise.ravel()[self._dead] += self._dead_offset_k * stuck

        counts = (image + noise - self._kelvin_at_zero) / self._kelvin_per_count
        self._counts = np.clip(counts + 0.5, 0, MAX_COUNT).astype(np.uint16)
        return self._counts

    def _calibrate(self) -> None:
        """The shutter leaves a new fixed pattern, vignette and offset."""
        height, width = self._shape
        rows, columns = self._line_noise()
        down, across = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
        vignette = (down**2 + across**2).astype(np.float32)
        self._pattern = self._pattern_k * (self._white() + 0.3 * rows + 0.6 * columns)
        self._pattern += self._rng.normal(0, 0.06) * vignette + self._rng.normal(0, 0.25)
        self._drifting = 0.3 * self._pattern_k * (self._white() + self._line_noise()[1] + vignette)

    def _white(self) -> np.ndarray:
        size = self._shape[0] * self._shape[1]
        start = self._rng.integers(2 * size)
        return self._noise_bank[start : start + size].reshape(self._shape)

    def _line_noise(self) -> tuple[np.ndarray, np.ndarray]:
        height, width = self._shape
        return (
            self._rng.standard_normal((height, 1), np.float32),
            self._rng.standard_normal((1, width), np.float32),
        )
