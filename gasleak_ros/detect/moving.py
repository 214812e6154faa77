"""The view of a camera under way: the last few frames, laid over the newest.

They are aligned by one homography, which cancels the wall and leaves gas whole. Dense flow would
cancel pipes and brackets too, but it explains the plume away; the network learns to pass them by.
"""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from gasleak_ros.camera.tones import median
from gasleak_ros.detect.background import Background
from gasleak_ros.detect.egomotion import explains_change, reconciled, texture_of, track_plane
from gasleak_ros.detect.grid import CELL_TO_FINE, carry, middle_travel
from gasleak_ros.detect.residue import Residue
from gasleak_ros.detect.steady import Steadier

STACK_FRAMES = 6
# More travel over the stack than vibration gives.
UNDER_WAY_CELLS = 2.5
_INVERSE = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


@dataclass
class _Past:
    fine: np.ndarray
    to_newest: np.ndarray


class MovingView:
    def __init__(self, fine: np.ndarray, quantum: float, fixed_gain: bool) -> None:
        self._fixed_gain = fixed_gain
        self.step = np.eye(3)  # from the previous frame's cells to the latest's
        self.background = Background(cv2.pyrDown(fine), quantum)
        self._quantum = quantum
        self._stack = deque([_Past(fine, np.eye(3))], maxlen=STACK_FRAMES)
        self._convincing: deque[bool] = deque(maxlen=STACK_FRAMES - 1)
        self._newest = self.background.mean
        self._texture = texture_of(self._newest, quantum)

    @property
    def frames(self) -> int:
        return len(self._stack)

    @property
    def ready(self) -> bool:
        return self.frames == STACK_FRAMES

    @property
    def under_way(self) -> bool:
        """Whether the scene as a whole has moved over the stack, and not just gas or a person."""
        probes = np.array([[0.25, 0.5], [0.75, 0.5]]) * self._newest.shape[::-1]
        travel = np.linalg.norm(carry(self._stack[0].to_newest, probes) - probes, axis=1).max()
        return bool(travel > UNDER_WAY_CELLS) and 2 * sum(self._convincing) >= len(self._convincing)

    def update(self, fine: np.ndarray, expected: np.ndarray | None = None) -> None:
        """`expected` is odometry's step. It stands in where a bare wall shows no motion."""
        self._newest = cv2.pyrDown(fine)
        texture = texture_of(self._newest, self._quantum)
        self.step = track_plane(self._texture, texture, self.step)
        if expected is not None:
            self.step = reconciled(self._texture, texture, self.step, expected)
        self._convincing.append(explains_change(self._texture, texture, self.step))
        self._texture = texture
        for past in self._stack:
            past.to_newest = self.step @ past.to_newest
        self._stack.append(_Past(fine, np.eye(3)))

    def features(self) -> np.ndarray:
        """The finder's input (CHANNELS, height, width). Also renews `background`."""
        newest = self._newest
        # Parallax at an edge passes for a change of gain, so gain is fitted only where it can vary.
        steadier = None if self._fixed_gain else Steadier(newest)
        residue = Residue(newest)
        flat = [self._overlaid(past, steadier, residue) for past in list(self._stack)[:-1]]
        self.background = Background(flat[0], self._quantum)
        for image in [*flat[1:], newest]:
            self.background.update(image - self.background.mean, 0)
        features = self.background.features()
        # The stack's length never varies, so its channel says how fast the scene passes instead.
        features[-1] = np.arcsinh(middle_travel(self.step, newest.shape[::-1])[0])
        return features

    def _overlaid(self, past: _Past, steadier: Steadier | None, residue: Residue) -> np.ndarray:
        """A past frame on the newest one's grid and in its tones, completed from it."""
        newest, back = self._newest, np.linalg.inv(past.to_newest)
        fine = cv2.warpPerspective(
            past.fine,
            CELL_TO_FINE @ back @ np.linalg.inv(CELL_TO_FINE),
            past.fine.shape[::-1],
            flags=_INVERSE,
            borderMode=cv2.BORDER_REPLICATE,
        )
        interior = np.zeros_like(newest)
        interior[2:-2, 2:-2] = 1
        seen = interior * cv2.warpPerspective(interior, back, newest.shape[::-1], flags=_INVERSE)
        difference = cv2.pyrDown(fine) - newest
        if steadier:
            difference = steadier.explain(difference, seen).residual
        else:
            difference -= median(difference[2::5, 2::5])
        return newest + seen * residue.cleared(seen * difference)
