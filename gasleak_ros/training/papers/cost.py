"""Times the tunnel paper's networks at the paper's image size, for `gasleak bench --full`."""

import time

import numpy as np
import torch

from gasleak_ros.enhance import CHUNK_FRAMES, enhance
from gasleak_ros.grade.windows import STRIDE_FRAMES, WINDOW_FRAMES
from gasleak_ros.networks import SHIPPED, load_network
from gasleak_ros.training.papers.models import TunnelNetwork

WIDTH, HEIGHT = 640, 512


def main() -> None:
    torch.set_num_threads(1)
    frames = np.random.default_rng(0).random((2 * CHUNK_FRAMES - 2, HEIGHT, WIDTH), np.float32)
    network, start_s = load_network(SHIPPED, "basicvsr"), time.process_time()
    count = sum(1 for _ in enhance(network, frames, 2))
    enhancing_ms = 1000 * (time.process_time() - start_s) / count
    model = TunnelNetwork((WIDTH, HEIGHT), recurrent=True).eval()
    start_s = time.process_time()
    with torch.no_grad():
        model(torch.from_numpy(frames[None, :WINDOW_FRAMES]))
    print(
        f"The tunnel paper's pipeline at {WIDTH}x{HEIGHT}, CPU ms per frame: "
        f"CRNN {1000 * (time.process_time() - start_s) / STRIDE_FRAMES:.0f}, "
        f"BasicVSR++ at our width {enhancing_ms:.0f}"
    )


if __name__ == "__main__":
    main()
