"""Causal video super-resolution: each frame is cleaned and enlarged with help from earlier ones."""

import numpy as np

from gasleak_ros.networks import Network

STATE_CHANNELS = 12


class Enhancer:
    def __init__(self, network: Network, shape: tuple[int, int]) -> None:
        self._network = network
        self._states = list(np.zeros((2, 1, STATE_CHANNELS, *shape), np.float32))

    def update(self, image: np.ndarray) -> np.ndarray:
        """(height, width) in, (2 * height, 2 * width) out, in the same units."""
        enlarged, state = self._network(image[None, None], *self._states)
        self._states = [state, self._states[0]]
        return enlarged[0, 0]
