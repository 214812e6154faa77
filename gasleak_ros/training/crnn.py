"""The CRNN that grades a plume: convolutions on each frame, then a BiLSTM over the window."""

from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from gasleak_ros.grade.crop import CONTEXT_CHANNELS, CONTEXT_FLOW_X, CROP_PX
from gasleak_ros.grade.summary import HIDDEN_FEATURES
from gasleak_ros.grade.windows import WINDOW_FRAMES
from gasleak_ros.training.export import export
from gasleak_ros.training.gas_maps import MAP_PX
from gasleak_ros.training.layers import Decoder, Residual, conv
from gasleak_ros.training.loop import fit, tensor
from gasleak_ros.training.shards import STEPS_PER_UNIT, Examples

BATCH = 32
EMBEDDING = 64
RINGS = 6


def _pooled() -> list[nn.Module]:
    return [nn.AdaptiveAvgPool2d(1), nn.Flatten()]


def frame_encoder() -> nn.Sequential:
    """Sees an enhanced frame with the one before it, since pooling would hide the gas's speed."""
    return nn.Sequential(
        conv(2, 16, 4, kernel=4),
        conv(16, 32, 2),
        conv(32, 48, 2),
        conv(48, EMBEDDING, 2),
        *_pooled(),
    )


class SteadyGas(nn.Module):
    """Adds channels that show the plume's steady part, which the running mean has swallowed.

    The wall behind the plume is filled in from the calm wall around it, leaving pipes out.
    """

    def __init__(self) -> None:
        super().__init__()
        place = torch.arange(CROP_PX).float()
        self.near: torch.Tensor
        self.far: torch.Tensor
        for name, sigma_px in (("near", 3), ("far", 8)):
            blur = torch.exp(-0.5 * ((place[:, None] - place) / sigma_px) ** 2) / sigma_px
            self.register_buffer(name, blur, persistent=False)

    def forward(self, context: torch.Tensor) -> torch.Tensor:
        visible, shade, flicker = (context[:, channel, None] for channel in (0, 1, 4))
        shade = shade.sinh()
        wall = (0.5 + 0.5 * visible).clamp(min=0) * torch.exp(-((shade / 5) ** 4))
        calm = wall * torch.exp(-3 * flicker)
        steady = [
            wall
            * torch.asinh(
                2 * (shade - (blur @ (calm * shade) @ blur) / (blur @ calm @ blur + 1e-4))
            )
            for blur in (self.near, self.far)
        ]
        cleared, rest = context[:, 3:4], context[:, 4:]
        clutter = 0.4 * context[:, 1:3]
        return torch.cat(
            [visible, clutter, cleared, rest, wall, *steady, wall * cleared, wall * flicker], 1
        )


class WindowGrader(nn.Module):
    """From a window's embeddings and the crop's context to log L/min and the log of its sigma.

    On the way it maps the gas and its flux, whose sum around the source is the rate.
    """

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(EMBEDDING, 32, batch_first=True, bidirectional=True)
        self.steady = SteadyGas()
        self.down = nn.ModuleList(
            [
                nn.Sequential(
                    conv(CONTEXT_CHANNELS + 5, 24, kernel=1),
                    conv(24, 32, 2),
                    Residual(conv(32, 32)),
                ),
                nn.Sequential(conv(32, 64, 2), Residual(conv(64, 64))),
                nn.Sequential(conv(64, 96, 2), Residual(conv(96, 96))),
            ]
        )
        self.pool = nn.Sequential(*_pooled())
        self.mix = nn.Sequential(nn.Linear(64 + 96, 96), nn.ReLU())
        self.up = Decoder((96, 64, 32))
        self.maps = nn.Conv2d(32, 2, 3, padding=1)
        place = torch.arange(MAP_PX) - (MAP_PX - 1) / 2
        rings = (torch.hypot(place[:, None], place).flatten()[:, None] / 2).floor() == torch.arange(
            RINGS
        )
        self.rings: torch.Tensor
        self.register_buffer("rings", rings.float(), persistent=False)
        self.head = nn.Sequential(
            nn.Linear(96 + 2 * RINGS, HIDDEN_FEATURES), nn.ReLU(), nn.Linear(HIDDEN_FEATURES, 2)
        )

    def forward(
        self, embeddings: torch.Tensor, context: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Also returns the hidden layer, which site models build on, and the maps."""
        with torch.autocast(context.device.type, enabled=False):
            x = self.steady(context).contiguous(memory_format=torch.channels_last)
        levels = []
        for stage in self.down:
            levels.append(x := stage(x))
        summary = self.mix(torch.cat([self.lstm(embeddings)[0].mean(1), self.pool(x)], 1))
        maps = self.maps(self.up([*levels[:-1], x + summary[:, :, None, None]])).float()
        with torch.autocast(context.device.type, enabled=False):
            sums = torch.log(maps.clamp(0, 6).sinh().flatten(2) @ self.rings + 1) - 3
            hidden = self.head[:2](torch.cat([summary.float(), sums.flatten(1)], 1))
            physical = sums[:, 1:, 1:4].mean(2) * hidden.new_tensor([1.0, 0.0])
            return self.head[2](hidden) + physical + hidden.new_tensor([1.5, -1.0]), hidden, maps


class Crnn(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.frame, self.window = frame_encoder(), WindowGrader()

    def forward(
        self, frames: torch.Tensor, context: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """`frames` is (batch, WINDOW_FRAMES + 1, height, width)."""
        pairs = torch.stack([frames[:, :-1], frames[:, 1:]], -1).flatten(0, 1).permute(0, 3, 1, 2)
        return self.window(self.frame(pairs).unflatten(0, (len(frames), -1)), context)


def _augmented(batch: np.ndarray, rng: np.random.Generator) -> list[torch.Tensor]:
    """Mirrors half of the batch, and shifts all of it. Gravity rules out turns."""
    frames, context, maps = (tensor(batch[name]) for name in ("frames", "context", "maps"))
    half = slice(len(batch) // 2)
    for one in (frames, context, maps):
        one[half] = one[half].flip(-1)
    context[half, list(CONTEXT_FLOW_X)] *= -1
    shift = rng.integers(-1, 2, 2)
    frames, context, maps = (
        one.roll((shift * one.shape[-1] // MAP_PX).tolist(), (-2, -1))
        for one in (frames, context, maps)
    )
    return [frames.div_(STEPS_PER_UNIT), context.div_(STEPS_PER_UNIT), maps]


def train_crnn(examples: Examples, steps: int, seed: int, work: Path, out: Path) -> None:
    torch.manual_seed(seed)
    model = Crnn()

    def batch_loss(rng: np.random.Generator) -> torch.Tensor:
        batch = examples.sample(rng, BATCH)
        frames, context, true_maps = _augmented(batch, rng)
        output, _, maps = model(frames, context)
        log_rate, log_sigma = output.unbind(1)
        error = (log_rate - tensor(batch["rate_lpm"]).log()).abs()
        # The sigma learns the error without being allowed to excuse it.
        laplace = 2**0.5 * error.detach() * torch.exp(-log_sigma) + log_sigma
        return (error + 0.1 * laplace).mean() + 4 * functional.huber_loss(
            maps, true_maps, delta=0.3
        ) / 0.3

    fit(model, batch_loss, steps, work / "crnn.pt", seed, weight_decay=0.1)
    export(model.frame, (torch.zeros(1, 2, 2 * CROP_PX, 2 * CROP_PX),), out / "crnn_frame.onnx")
    window = torch.zeros(1, WINDOW_FRAMES, EMBEDDING)
    context = torch.zeros(1, CONTEXT_CHANNELS, CROP_PX, CROP_PX)
    export(model.window, (window, context), out / "crnn_window.onnx")
