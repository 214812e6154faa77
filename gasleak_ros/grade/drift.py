"""How fast the plume's eddies travel. The rate is column times width times this speed."""

import cv2
import numpy as np

# Blurs for slow gas, for fast gas, and for the change between frames. That last one leaves out the
# plume's slow sway, which is sideways and would hide the flow along it.
BLURS_PX = (0.6, 2.0, 1.2)
POOL_PX = 2.0
DAMPING = 0.01


class Drift:
    """Lucas-Kanade, with the equations of many frames averaged before they are solved."""

    def __init__(self, shape: tuple[int, int]) -> None:
        # Per blur, the mean products of the x, y and time derivatives: xt, yt, xx, yy, xy.
        self.products = np.zeros((len(BLURS_PX), 5, *shape), np.float32)
        self._last_change = np.zeros(shape, np.float32)

    def update(
        self, previous: np.ndarray, signal: np.ndarray, share: float, steps: float = 1
    ) -> None:
        """`steps` is the time since `previous`, as a multiple of the usual."""
        change = (signal - previous) / steps
        pairs = (previous, signal), (previous, signal), (self._last_change, change)
        self._last_change = change
        for blur_px, (before, after), means in zip(BLURS_PX, pairs, self.products, strict=True):
            both, lost = (
                cv2.GaussianBlur(x, (0, 0), blur_px) for x in (before + after, before - after)
            )
            gx, gy = (cv2.Sobel(both, -1, *d, ksize=1, scale=0.25) for d in ((1, 0), (0, 1)))
            products = lost * gx, lost * gy, gx * gx, gy * gy, gx * gy
            for product, mean in zip(products, means, strict=True):
                cv2.accumulateWeighted(product, mean, share)

    def velocities_px(self, trust: np.ndarray) -> np.ndarray:
        """Per frame: (blurs, x and y, height, width). `trust` weighs each pixel's say."""
        layers = (self.products * trust).reshape(-1, *trust.shape)
        pooled = np.array([cv2.GaussianBlur(layer, (0, 0), POOL_PX) for layer in layers])
        xt, yt, xx, yy, xy = pooled.reshape(self.products.shape).swapaxes(0, 1)
        damping = DAMPING * (xx + yy) + 1e-9
        xx, yy = xx + damping, yy + damping
        return np.stack([yy * xt - xy * yt, xx * yt - xy * xt], 1) / (xx * yy - xy * xy)[:, None]
