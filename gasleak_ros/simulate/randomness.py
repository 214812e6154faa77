"""Random numbers, textures and signals that the simulator's parts share."""

import cv2
import numpy as np

Span = tuple[float, float]
TEXTURE_PX = 256


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def either_sign(rng: np.random.Generator) -> float:
    return 1.0 if rng.random() < 0.5 else -1.0


def fractal_texture(rng: np.random.Generator, slope: float) -> np.ndarray:
    """A square tile of unit variance whose amplitude falls as frequency ** -slope."""
    down, across = np.fft.fftfreq(TEXTURE_PX)[:, None], np.fft.rfftfreq(TEXTURE_PX)
    frequency = np.hypot(down, across).astype(np.float32)
    frequency[0, 0] = np.inf
    spectrum = rng.standard_normal((*frequency.shape, 2), np.float32).view(np.complex64)[..., 0]
    tile = np.fft.irfft2(spectrum * frequency**-slope)
    return (tile / tile.std()).astype(np.float32)


def sample_tile(tile: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Look a repeating tile up at 2-D arrays of texel coordinates."""
    x, y = (np.asarray(axis, np.float32) for axis in (x, y))
    x, y = (axis - np.floor(axis / TEXTURE_PX) * TEXTURE_PX for axis in (x, y))
    return cv2.remap(tile, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)


class Wander:
    """A smooth random signal with one root-mean-square value per axis, defined at any time."""

    def __init__(
        self, rng: np.random.Generator, rms: np.ndarray, periods_s: Span, modes: int = 8
    ) -> None:
        shape = (len(rms), modes)
        self._rad_s = (
            2 * np.pi / np.exp(rng.uniform(np.log(periods_s[0]), np.log(periods_s[1]), shape))
        )
        self._phase = rng.uniform(0, 2 * np.pi, shape)
        self._amplitude = np.asarray(rms)[:, None] * np.sqrt(2 / modes)

    def at(self, time_s: float) -> np.ndarray:
        return (self._amplitude * np.sin(self._rad_s * time_s + self._phase)).sum(-1)

    def integral(self, time_s: np.ndarray) -> np.ndarray:
        """An antiderivative (n, axes) at times (n,)."""
        angle = self._rad_s * time_s[:, None, None] + self._phase
        return (-self._amplitude / self._rad_s * np.cos(angle)).sum(-1)
