"""Video super-resolution: BasicVSR++ with pre-cleaning, and its causal configuration."""

import torch
from torch import nn
from torch.nn import functional

from gasleak_ros.grade.enhancer import STATE_CHANNELS
from gasleak_ros.training.layers import Residual

FORWARD, BACKWARD = 1, -1
TAPS = 2
MAX_OFFSET_PX = 2.0


def _conv(inputs: int, outputs: int, kernel: int = 3) -> nn.Conv2d:
    """With no biases, zero stays zero: the network cannot paint on an empty picture."""
    return nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)


def warp(image: torch.Tensor, flow: torch.Tensor) -> torch.Tensor:
    """Sample `image` (n, channels, height, width) at each pixel plus its `flow` (n, 2, ...)."""
    ones = torch.ones_like(flow[:1, 0], dtype=torch.float32)
    x = (2 * (ones.cumsum(2) + flow[:, 0]) - 1) / ones.sum(2, keepdim=True) - 1
    y = (2 * (ones.cumsum(1) + flow[:, 1]) - 1) / ones.sum(1, keepdim=True) - 1
    grid = torch.stack([x, y], -1)
    return functional.grid_sample(image.float(), grid, padding_mode="border", align_corners=False)


class DeformableAlignment(nn.Module):
    """Samples two earlier states at their optical flow plus learnt offsets, with learnt masks."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.steer = nn.Sequential(_conv(1 + 2 * width, 8), nn.ReLU(), _conv(8, 2 * TAPS * 3))

    def forward(
        self, frame: torch.Tensor, states: list[torch.Tensor], flows: list[torch.Tensor]
    ) -> list[torch.Tensor]:
        steering = 0.3 * self.steer(torch.cat([frame, *map(warp, states, flows)], 1)).float()
        aligned = []
        for state, flow, taps in zip(states, flows, steering.chunk(2, 1), strict=True):
            samples = [
                warp(state, flow + MAX_OFFSET_PX * tap[:, :2].tanh()) * tap[:, 2:].sigmoid()
                for tap in taps.chunk(TAPS, 1)
            ]
            aligned.append(sum(samples[1:], samples[0]))
        return aligned


class VideoEnhancer(nn.Module):
    """Cleans each frame, passes second-order states along each direction in turn, and enlarges."""

    def __init__(
        self, width: int, directions: tuple[int, ...], aligned: bool, scales: tuple[int, ...]
    ) -> None:
        super().__init__()
        self.width, self.directions, self.scales = width, directions, scales
        self.clean = Residual(_conv(1, 8), nn.ReLU(), _conv(8, 8), nn.ReLU(), _conv(8, 1))
        self.propagate = nn.ModuleList(
            nn.Sequential(
                _conv(2 + (2 + (index > 0)) * width, width),
                nn.ReLU(),
                Residual(_conv(width, width), nn.ReLU(), _conv(width, width)),
            )
            for index in range(len(directions))
        )
        self.align = nn.ModuleList(DeformableAlignment(width) for _ in directions if aligned)
        self.detail = nn.ModuleList(
            nn.Sequential(_conv(width, scale**2), nn.PixelShuffle(scale)) for scale in scales
        )

    @classmethod
    def causal(cls) -> "VideoEnhancer":
        """For the live crop, which is already steadied, and whose future is not known."""
        return cls(STATE_CHANNELS, (FORWARD,), aligned=False, scales=(2,))

    @classmethod
    def basic_vsr_plus_plus(cls) -> "VideoEnhancer":
        return cls(16, (BACKWARD, FORWARD) * 2, aligned=True, scales=(2, 4))

    def enlarge(self, cleaned: torch.Tensor, state: torch.Tensor) -> list[torch.Tensor]:
        return [
            functional.interpolate(cleaned, scale_factor=float(scale), mode="bilinear")
            + head(state)
            for scale, head in zip(self.scales, self.detail, strict=True)
        ]

    def forward(self, frames: torch.Tensor, flows: torch.Tensor) -> list[torch.Tensor]:
        """From frames (time, n, height, width) to the cleaned ones and the enlarged, per scale.

        `flows` is (time, 4 * n, height, width): to the previous frame, then to the next.
        """
        count, batch = frames.shape[:2]
        raw = frames.flatten(0, 1)[:, None]
        cleaned = self.clean(raw)
        inputs = torch.cat([raw, cleaned], 1).chunk(count)
        flows = flows.unflatten(1, (batch, 2, 2))
        states: list[torch.Tensor] = []
        for index, direction in enumerate(self.directions):
            behind = [torch.zeros_like(inputs[0][:, :1]).repeat(1, self.width, 1, 1)] * 2
            flow_behind = flows[:, :, int(direction == BACKWARD)]
            passed: dict[int, torch.Tensor] = {}
            for now in range(count)[::direction]:
                neighbours = behind
                if self.align and passed:
                    first = flow_behind[now]
                    second = first + warp(flow_behind[now - direction], first)
                    neighbours = self.align[index](inputs[now][:, 1:], behind, [first, second])
                below = states[now : now + 1]
                state = self.propagate[index](torch.cat([inputs[now], *neighbours, *below], 1))
                passed[now] = state + below[0] if below else state
                behind = [passed[now], behind[0]]
            states = [passed[now] for now in range(count)]
        outputs = [cleaned, *self.enlarge(cleaned, torch.cat(states))]
        return [output[:, 0].unflatten(0, (count, batch)) for output in outputs]


class CausalStep(nn.Module):
    """One frame of the causal configuration, with its states handed in and out."""

    def __init__(self, model: VideoEnhancer) -> None:
        super().__init__()
        self.model = model

    def forward(
        self, frame: torch.Tensor, last: torch.Tensor, before: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        cleaned = self.model.clean(frame)
        state = self.model.propagate[0](torch.cat([frame, cleaned, last, before], 1))
        return self.model.enlarge(cleaned, state)[0], state
