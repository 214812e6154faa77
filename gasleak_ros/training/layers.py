"""Building blocks of the networks."""

from itertools import pairwise

import torch
from torch import nn
from torch.nn import functional


def conv(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    def __init__(self, *layers: nn.Module) -> None:
        super().__init__()
        self.body = nn.Sequential(*layers)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.body(x)


class Decoder(nn.Module):
    """The rising half of a U-Net. `widths` runs from the coarsest level to the finest."""

    def __init__(self, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.narrow = nn.ModuleList(conv(wide, slim, kernel=1) for wide, slim in pairwise(widths))
        self.merge = nn.ModuleList(conv(slim, slim) for slim in widths[1:])

    def forward(self, levels: list[torch.Tensor]) -> torch.Tensor:
        """`levels` runs from the finest to the coarsest."""
        x = levels[-1]
        for narrow, merge, skip in zip(self.narrow, self.merge, levels[-2::-1], strict=True):
            x = merge(skip + functional.interpolate(narrow(x), scale_factor=2.0))
        return x
