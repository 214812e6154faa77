"""A window as a few numbers that a small data set can be regressed on."""

from dataclasses import dataclass

import cv2
import numpy as np

from gasleak_ros.grade.crop import CROP_PX

RING_EDGES_PX = (0, 4, 8, 13, 18, 25)
PER_RING = 9
PROFILE_FEATURES = PER_RING * (len(RING_EDGES_PX) - 1)
HIDDEN_FEATURES = 128
SCENE_SIZE = (20, 16)
SCENE_FEATURES = SCENE_SIZE[0] * SCENE_SIZE[1]
FEATURES = 1 + PROFILE_FEATURES + HIDDEN_FEATURES + SCENE_FEATURES
SCENE = slice(-SCENE_FEATURES, None)

_DOWN, _ACROSS = np.indices((CROP_PX, CROP_PX)).reshape(2, -1) - (CROP_PX - 1) / 2
_RADIUS = np.hypot(_DOWN, _ACROSS)
_RINGS = np.digitize(_RADIUS, RING_EDGES_PX) == np.arange(1, len(RING_EDGES_PX))[:, None]
_Y, _X = np.indices(SCENE_SIZE[::-1], float).reshape(2, -1)
_SHADING = np.linalg.qr(np.column_stack([_X**0, _X, _Y, _X**2 + _Y**2]))[0]


@dataclass(frozen=True)
class Window:
    """What the CRNN made of ten frames."""

    log_rate: float  # of L/min
    log_sigma: float
    hidden: np.ndarray  # its last layer but one
    context: np.ndarray
    frames: int  # that the context has seen
    scene: np.ndarray  # the whole view's running mean

    def features(self) -> np.ndarray:
        """(FEATURES,): the CRNN's estimate, the plume's profile, `hidden`, and the scene."""
        _, steady, ridge, cleared, flicker, agitation = np.sinh(self.context[:6].reshape(6, -1))
        quiet, calm = np.quantile([flicker, agitation], 0.25, axis=1)
        gas = np.sqrt(np.maximum(flicker**2 - (1.5 * quiet) ** 2, 0))
        stir = np.sqrt(np.maximum(agitation**2 - (1.5 * calm) ** 2, 0))
        flow_x, flow_y = self.context[[10, 11]].reshape(2, -1)
        total = _RINGS @ gas + 1

        def in_plume(values: np.ndarray) -> np.ndarray:
            return _RINGS @ (gas * values) / total

        profile = [
            np.log(total),
            np.log(_RINGS @ stir + 1),
            np.log(total**2 / (_RINGS @ gas**2 + 1)),  # width
            np.log(np.abs(in_plume(cleared)) + 0.1),
            np.arcsinh(in_plume(steady)),
            np.arcsinh(in_plume(ridge)),
            in_plume(-_DOWN / _RADIUS),  # bend
            in_plume(np.abs(flow_x)),
            in_plume(flow_y),
        ]
        return np.concatenate([[self.log_rate], *profile, self.hidden, self._scene_features()])

    def _scene_features(self) -> np.ndarray:
        """(SCENE_FEATURES,): the mean picture, free of gain, offset and vignette.

        On a fixed rig this holds the plume's steady part, which flicker alone cannot give.
        """
        small = cv2.resize(self.scene, SCENE_SIZE, interpolation=cv2.INTER_AREA).ravel()
        detail = small - _SHADING @ (_SHADING.T @ small)
        return detail / (detail.std() + 1e-9)
