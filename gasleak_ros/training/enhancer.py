"""The causal super-resolution network, after BasicVSR++ with pre-cleaning, and its data."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from gasleak_ros.grade.crop import CROP_PX
from gasleak_ros.grade.enhancer import STATE_CHANNELS
from gasleak_ros.simulate.randomness import log_uniform
from gasleak_ros.simulate.scenario import Scenario
from gasleak_ros.training.envelope import draw_conditions
from gasleak_ros.training.export import export
from gasleak_ros.training.layers import Residual
from gasleak_ros.training.loop import fit, tensor
from gasleak_ros.training.shards import Example, Examples

BATCH = 8
FRAMES = 7
PATCH_PX = 64


def _conv(inputs: int, outputs: int) -> nn.Conv2d:
    """With no biases the output scales with the input: zero stays zero, in any units."""
    return nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)


class CausalEnhancer(nn.Module):
    """One step: clean the frame, merge it with the last two states, and enlarge it."""

    def __init__(self, width: int = STATE_CHANNELS) -> None:
        super().__init__()
        self.clean = Residual(_conv(1, 8), nn.ReLU(), _conv(8, 8), nn.ReLU(), _conv(8, 1))
        self.propagate = nn.Sequential(
            _conv(2 + 2 * width, width),
            nn.ReLU(),
            Residual(_conv(width, width), nn.ReLU(), _conv(width, width)),
        )
        self.detail = nn.Sequential(_conv(width, 4), nn.PixelShuffle(2))

    def step(
        self, frame: torch.Tensor, last: torch.Tensor, before: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        cleaned = self.clean(frame)
        state = self.propagate(torch.cat([frame, cleaned, last, before], 1))
        smooth = functional.interpolate(cleaned, scale_factor=2.0, mode="bilinear")
        return smooth + self.detail(state), state, cleaned

    def forward(
        self, frame: torch.Tensor, last: torch.Tensor, before: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        return self.step(frame, last, before)[:2]


def simulate_plume_clip(seed: int) -> Iterator[Example]:
    """A plume's clean flicker, and the same blurred, halved and with noise added."""
    rng = np.random.default_rng([seed, 2])
    conditions = replace(draw_conditions(rng, 0.1), width=160, height=128)
    shots = list(Scenario(seed, conditions, 3 * FRAMES / conditions.fps).shots())
    gas_k = np.array([shot.gas_k for shot in shots])
    corner = shots[0].sources[0, :2] - PATCH_PX / 2
    left, top = np.clip(corner, 0, (160 - PATCH_PX, 128 - PATCH_PX)).astype(int)
    sharp = (gas_k - gas_k.mean(0))[-FRAMES:, top : top + PATCH_PX, left : left + PATCH_PX]
    sharp *= (rng.random() < 0.9) / (sharp.std() + 1e-3)

    blur_px = rng.uniform(0.3, 1.2)
    blurred = np.array([cv2.GaussianBlur(frame, (0, 0), blur_px) for frame in sharp])
    side = PATCH_PX // 2
    noise = rng.standard_normal((FRAMES, side, side))
    for lines in ((FRAMES, 1, side), (FRAMES, side, 1)):
        noise += log_uniform(rng, 0.05, 1) * rng.standard_normal(lines)
    coarse = blurred.reshape(FRAMES, side, 2, side, 2).mean((2, 4))
    coarse = coarse + log_uniform(rng, 0.03, 1.2) * noise
    yield {"sharp": sharp.astype(np.float16), "coarse": coarse.astype(np.float16)}


def _charbonnier(error: torch.Tensor) -> torch.Tensor:
    # A wide knee keeps the loss square for small errors, which preserves a faint plume's sum.
    return torch.sqrt(error.float() ** 2 + 0.3**2).mean()


def train_enhancer(examples: Examples, steps: int, seed: int, work: Path, out: Path) -> None:
    torch.manual_seed(seed)
    model = CausalEnhancer()

    def batch_loss(rng: np.random.Generator) -> torch.Tensor:
        batch, sign = examples.sample(rng, BATCH), rng.choice([-1, 1])
        coarse, sharp = (sign * tensor(batch[name])[:, :, None] for name in ("coarse", "sharp"))
        last = before = torch.zeros_like(coarse[:, 0]).expand(-1, STATE_CHANNELS, -1, -1)
        losses = []
        for frame, truth in zip(coarse.unbind(1), sharp.unbind(1), strict=True):
            enlarged, state, cleaned = model.step(frame, last, before)
            last, before = state, last
            losses.append(_charbonnier(enlarged - truth))
            losses.append(0.3 * _charbonnier(cleaned - functional.avg_pool2d(truth, 2)))
        return torch.stack(losses).mean()

    fit(model, batch_loss, steps, work / "enhancer.pt", seed, weight_decay=0.01)
    example = tuple(
        torch.zeros(1, c, CROP_PX, CROP_PX) for c in (1, STATE_CHANNELS, STATE_CHANNELS)
    )
    export(model, example, out / "enhancer.onnx", any_size=True)
