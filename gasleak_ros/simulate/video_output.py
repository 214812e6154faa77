"""A camera's 8-bit output: automatic gain, a burnt-in clock and a lossy codec."""

from fractions import Fraction

import av
import cv2
import numpy as np

from gasleak_ros.simulate.conditions import Conditions
from gasleak_ros.simulate.randomness import log_uniform


class VideoOutput:
    def __init__(self, rng: np.random.Generator, conditions: Conditions) -> None:
        self._rng = rng
        self._clipped_percent = log_uniform(rng, 0.05, 3)
        self._headroom = log_uniform(rng, 0.01, 0.6)
        self._follow = log_uniform(rng, 0.02, 1)
        self._gamma = log_uniform(rng, 0.65, 1.5) if rng.random() < 0.5 else 1.0
        self._limits: np.ndarray | None = None
        self._clock_at = rng.uniform(0.05, 0.9, 2) if rng.random() < 0.12 else None
        self.counts_per_level = 1.0

        lossy = rng.random() < conditions.lossy_chance
        self._jpeg_quality = int(rng.uniform(55, 97)) if lossy and rng.random() < 0.5 else None
        self._codec = None
        if lossy and (self._jpeg_quality is None or rng.random() < 0.4):
            self._codec = _Mpeg4(conditions.width, conditions.height, int(rng.integers(2, 6)))

    def convert(self, counts: np.ndarray, time_s: float) -> np.ndarray:
        limits = np.percentile(
            counts[::5, ::5], [self._clipped_percent, 100 - self._clipped_percent]
        )
        if self._limits is None:
            self._limits = limits
        self._limits += self._follow * (limits - self._limits)
        if self._rng.random() < 0.01:
            self._limits += self._rng.normal(0, 0.08, 2) * np.ptp(limits)
        low, high = self._limits.tolist()
        span = max(high - low, 60) * (1 + self._headroom)
        self.counts_per_level = span / 255
        level = np.clip((counts.astype(np.float32) - (low + high - span) / 2) / span, 0, 1)
        image = cv2.convertScaleAbs(cv2.pow(level, self._gamma), alpha=255)

        if self._clock_at is not None:
            x, y = (self._clock_at * image.shape[::-1]).astype(int).tolist()
            cv2.putText(image, f"{time_s:05.1f}", (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.4, (255,))
        if self._codec:
            image = self._codec.round_trip(image)
        if self._jpeg_quality:
            _, jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, self._jpeg_quality])
            image = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
        return image


class _Mpeg4:
    """Unlike JPEG, it leaves quiet blocks untouched for a while and then refreshes them at once."""

    def __init__(self, width: int, height: int, quantiser: int) -> None:
        self._encoder = av.CodecContext.create("mpeg4", "w")
        self._encoder.width, self._encoder.height = width, height
        self._encoder.pix_fmt, self._encoder.time_base = "yuv420p", Fraction(1, 25)
        self._encoder.options = {"qmin": str(quantiser), "qmax": str(quantiser), "g": "12"}
        self._decoder = av.CodecContext.create("mpeg4", "r")
        self._encoder.thread_count = self._decoder.thread_count = 1

    def round_trip(self, image: np.ndarray) -> np.ndarray:
        (packet,) = self._encoder.encode(av.VideoFrame.from_ndarray(image, format="gray"))
        return self._decoder.decode(packet)[0].to_ndarray(format="gray").copy()
