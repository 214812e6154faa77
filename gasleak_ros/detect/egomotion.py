"""How the main surface in view moves from one frame to the next."""

from dataclasses import dataclass

import cv2
import numpy as np

from gasleak_ros.camera.tones import median
from gasleak_ros.detect.grid import carry, middle_travel

SPACING_CELLS = 18
WINDOW_CELLS = 15
INLIER_CELLS = 0.35
MIN_POINTS = 10
CLEARLY_BETTER = 0.85
MAX_SHORTFALL = 0.25  # of the travel that odometry expects; the range is known no better
# Between frames no plane stretches the picture by more than this share of its size.
MAX_DISTORTION = 0.12
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.02)


@dataclass(frozen=True)
class Motion:
    """What odometry and range say of the camera."""

    under_way: bool
    # Per second, the change in the wall's homography, on a picture that runs from -1 to 1.
    flow: np.ndarray | None = None

    def step(self, step_s: float, size: tuple[int, int]) -> np.ndarray | None:
        """The homography that it expects between two frames, in cells."""
        if self.flow is None:
            return None
        to_cells = np.array([[size[0], 0, size[0]], [0, size[1], size[1]], [0, 0, 2]])
        return to_cells @ (np.eye(3) + step_s * self.flow) @ np.linalg.inv(to_cells)


def texture_of(image: np.ndarray, quantum: float) -> np.ndarray:
    """8-bit detail, compressed so that faint concrete has a say beside a hot cable."""
    detail = cv2.GaussianBlur(image, (0, 0), 0.8) - cv2.blur(image, (11, 11))
    typical = max(median(np.abs(detail[::6, ::6])), 0.1 * quantum)
    # Column stripes belong to the sensor, and would pin the picture in place.
    detail -= np.clip(detail, -2 * typical, 2 * typical).mean(0)
    return cv2.convertScaleAbs(
        np.clip(np.arcsinh(detail / (2 * typical)), -5, 5), alpha=25, beta=128
    )


def track_plane(before: np.ndarray, after: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """The homography between two textures; `guess` stands where they do not say."""
    height, width = before.shape
    starts = np.mgrid[8 : width - 7 : SPACING_CELLS, 8 : height - 7 : SPACING_CELLS]
    starts = starts.reshape(2, -1).T.astype(np.float32, order="C")
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        starts,
        carry(guess, starts).astype(np.float32),
        winSize=(WINDOW_CELLS, WINDOW_CELLS),
        maxLevel=2,
        criteria=_STOP,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    kept = (found.ravel() > 0) & (ends > 3).all(1) & (ends < (width - 4, height - 4)).all(1)
    if kept.sum() < MIN_POINTS:
        return guess
    starts, ends = starts[kept], ends[kept]
    shift = np.eye(3)
    shift[:2, 2] = np.median(ends - starts, axis=0)
    plane, inliers = cv2.findHomography(starts, ends, cv2.RANSAC, INLIER_CELLS, maxIters=60)
    if plane is None or inliers.sum() < MIN_POINTS:
        return shift
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]])
    distortion = np.abs(carry(plane, corners) - carry(shift, corners)).max() / width
    return plane if distortion < MAX_DISTORTION else shift


def explains_change(before: np.ndarray, after: np.ndarray, step: np.ndarray) -> bool:
    """Whether `step` matches the two textures clearly better than standing still does."""
    return _clearly_better(_moved(before, after, step), before, after)


def reconciled(
    before: np.ndarray, after: np.ndarray, tracked: np.ndarray, expected: np.ndarray
) -> np.ndarray:
    """Odometry's step where the textures do not refute it, and the tracked one where they do.

    Before a bare wall and level pipes, tracking sees the shaking but not the travel.
    """
    travel = middle_travel(expected, before.shape[::-1])
    gap = middle_travel(tracked, before.shape[::-1]) - travel
    shortfall = -(gap @ travel) / (travel @ travel + 1e-9)
    if abs(shortfall) < MAX_SHORTFALL:
        return tracked
    made_up = np.eye(3)
    made_up[:2, 2] = shortfall * travel
    made_up = made_up @ tracked
    refuted = _clearly_better(_moved(before, after, tracked), _moved(before, after, made_up), after)
    return tracked if refuted else made_up


def _moved(before: np.ndarray, after: np.ndarray, step: np.ndarray) -> np.ndarray:
    moved = after.copy()
    cv2.warpPerspective(before, step, before.shape[::-1], moved, borderMode=cv2.BORDER_TRANSPARENT)
    return moved


def _clearly_better(one: np.ndarray, other: np.ndarray, truth: np.ndarray) -> bool:
    seen = (slice(12, -12),) * 2
    errors = [cv2.norm(guess[seen], truth[seen], cv2.NORM_L2) for guess in (one, other)]
    return errors[0] < CLEARLY_BETTER * errors[1]
