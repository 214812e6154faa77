"""Methods of others that the product is compared with, and that need no training."""

import cv2
import numpy as np


def farneback_speed(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Pixels per frame."""
    flow = cv2.calcOpticalFlowFarneback(before, after, None, 0.5, 3, 15, 3, 5, 1.2, 0)
    return np.linalg.norm(flow, axis=2)
