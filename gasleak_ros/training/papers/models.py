"""The papers' networks."""

import torch
from torch import nn

from gasleak_ros.training.layers import conv

LEVELS = 6
BINARY_INPUT = (60, 60)


def binary_cnn() -> nn.Sequential:
    """Raj and Srivastava: two blocks of 8 and 16 filters, then 3600, 48 and 2 neurons."""
    blocks = [
        nn.Sequential(conv(a, b), nn.Dropout(0.1), nn.MaxPool2d(2)) for a, b in ((1, 8), (8, 16))
    ]
    return nn.Sequential(*blocks, nn.Flatten(), nn.Linear(3600, 48), nn.ReLU(), nn.Linear(48, 2))


class TunnelNetwork(nn.Module):
    """The tunnel paper's CRNN or, without its LSTM, its per-frame CNN.

    Takes windows (n, time, height, width), and gives logits (n, 1 or time, LEVELS).
    """

    def __init__(self, size: tuple[int, int], recurrent: bool) -> None:
        super().__init__()
        widths = ((1, 32), (32, 48), (48, 64))
        self.frame = nn.Sequential(*(nn.Sequential(conv(a, b), nn.MaxPool2d(2)) for a, b in widths))
        features = 64 * (size[0] // 8) * (size[1] // 8)
        self.lstm = (
            nn.LSTM(features, 128, batch_first=True, bidirectional=True) if recurrent else None
        )
        self.head = nn.Linear(256 if recurrent else features, LEVELS)

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        frames = windows.flatten(0, 1)[:, None].contiguous(memory_format=torch.channels_last)
        features = self.frame(frames).flatten(1).unflatten(0, windows.shape[:2])
        if self.lstm:
            features = self.lstm(features)[0].mean(1, keepdim=True)
        return self.head(features)
