"""Follows the scene from frame to frame, whether the camera stands or moves."""

import cv2
import numpy as np

from gasleak_ros.camera.bad_pixels import BadPixels
from gasleak_ros.camera.frame import Frame
from gasleak_ros.detect.background import Background
from gasleak_ros.detect.egomotion import Motion
from gasleak_ros.detect.grid import Grid, middle_travel
from gasleak_ros.detect.moving import MovingView
from gasleak_ros.detect.still import StillView

KELVIN_QUANTUM = 0.01


class View:
    """Standing is cheaper and more sensitive, so the moving view runs only when it may be needed.

    Points are kept in the latest frame's cells, and moved on with `step`.
    """

    def __init__(self, frame: Frame) -> None:
        self.grid = Grid(frame.size)
        self._bad_pixels = BadPixels()
        self._dtype = frame.pixels.dtype
        self._quantum = KELVIN_QUANTUM if self._dtype == np.float32 else 1.0
        self.restart(frame)

    def fits(self, frame: Frame) -> bool:
        return frame.size == self.grid.frame_size and frame.pixels.dtype == self._dtype

    def restart(self, frame: Frame) -> None:
        """Forget the background, and begin again from this frame."""
        self.fine = self._shrink(frame)
        self.time_s, self.step_s = frame.time_s, 0.0
        self.step = np.eye(3)  # from the previous frame's cells to this one's
        self._still: StillView | None = StillView(self.fine, self._quantum)
        self._moving: MovingView | None = self._new_moving(self.fine)
        self.standing = True  # false from when it moves until a still background is learnt

    @property
    def ready(self) -> bool:
        return self._active.ready

    @property
    def background(self) -> Background:
        return self._active.background

    @property
    def to_frame(self) -> np.ndarray:
        """From the cells of `features` and `background` to the latest frame's."""
        return self._active.to_frame if isinstance(self._active, StillView) else np.eye(3)

    @property
    def passing_per_s(self) -> float:
        """How many times a second the scene crosses the picture."""
        if self.standing:
            return 0.0
        travel = np.abs(middle_travel(self.step, self.grid.size)) / self.grid.size
        return float(travel.max()) / self.step_s

    def features(self) -> np.ndarray:
        active = self._active
        return (active.background if isinstance(active, StillView) else active).features()

    def in_first_tones(self, counts: np.ndarray) -> np.ndarray:
        """Undo the camera's drift since the still background began."""
        active = self._active
        return (counts - active.offset) / active.gain if isinstance(active, StillView) else counts

    def update(self, frame: Frame, motion: Motion | None = None) -> None:
        """`motion` is odometry's word, if it has one.

        The picture alone can mislead: a bare wall seems to stand, and a person up close to be it.
        """
        previous, self.fine = self.fine, self._shrink(frame)
        self.step_s, self.time_s = frame.time_s - self.time_s, frame.time_s
        still, moving = self._still, self._moving
        under_way = motion.under_way if motion else None
        if still:
            from_frame = np.linalg.inv(still.to_frame)
            if under_way or not still.update(self.fine, self.step_s):
                still = None
            else:
                self.step = still.to_frame @ from_frame
        if moving is None and (still is None or still.disturbed):
            moving = self._new_moving(previous)
        if moving:
            moving.update(self.fine, motion.step(self.step_s, self.grid.size) if motion else None)
            under_way = moving.under_way if under_way is None else under_way
            if under_way:
                still = None
            if still is None:
                self.step, self.standing = moving.step, False
                if moving.ready and not under_way:
                    still = StillView(self.fine, self._quantum)
            elif still.ready and moving.ready:
                moving, self.standing = None, True
        self._still, self._moving = still, moving

    @property
    def _active(self) -> StillView | MovingView:
        active = self._still if self.standing else self._moving
        assert active is not None
        return active

    def _new_moving(self, fine: np.ndarray) -> MovingView:
        return MovingView(fine, self._quantum, fixed_gain=self._dtype != np.uint8)

    def _shrink(self, frame: Frame) -> np.ndarray:
        image = self._bad_pixels.mend(frame.pixels)
        width, height = self.grid.size
        method = cv2.INTER_AREA if image.shape[1] >= 2 * width else cv2.INTER_CUBIC
        return cv2.resize(image, (2 * width, 2 * height), interpolation=method)
