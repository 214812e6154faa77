"""The leak/no-leak network: a small U-Net in which each place near a source points at it."""

from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from gasleak_ros.detect.background import CHANNELS, FLOW_X, FLOW_Y, SIGNED
from gasleak_ros.detect.finder import STRIDE, VOTE_CELLS
from gasleak_ros.training.export import export
from gasleak_ros.training.finder_data import HEIGHT, WIDTH
from gasleak_ros.training.layers import Decoder, Residual, conv
from gasleak_ros.training.loop import DEVICE, fit, tensor
from gasleak_ros.training.shards import STEPS_PER_UNIT, Examples

BATCH = 24
VISIBLE_NOISES = 1.5
# Between these distances from a source, neither answer is wrong.
NEAR_CELLS, FAR_CELLS = 8.0, 15.0
# A plume whose source is hidden may fairly be reported where it first shows.
HIDDEN_CELLS = 35.0


class Finder(nn.Module):
    """Outputs, per STRIDE cells: source logit, x and y to it, log of their error, gas logit."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                nn.Sequential(conv(CHANNELS, 16, 2), conv(16, 32, 2), Residual(conv(32, 32))),
                nn.Sequential(conv(32, 48, 2), Residual(conv(48, 48)), Residual(conv(48, 48))),
                nn.Sequential(conv(48, 80, 2), Residual(conv(80, 80)), Residual(conv(80, 80))),
                nn.Sequential(conv(80, 96, 2), Residual(conv(96, 96))),
            ]
        )
        self.up = Decoder((96, 80, 48, 32))
        self.head = nn.Conv2d(32, 5, 3, padding=1)
        self.head.bias = nn.Parameter(torch.tensor([-4.0, 0, 0, 0, -2]))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        skips = []
        for stage in self.down:
            skips.append(x := stage(x))
        return self.head(self.up(skips))


def _augmented(batch: np.ndarray, rng: np.random.Generator, moving: bool) -> list[torch.Tensor]:
    """Mirrors, swaps black for white, and turns a few over as a camera hung upside down would."""
    features, gas, sources = batch["features"], batch["gas_to_noise"], batch["sources"]
    for one, its_gas, its_sources in zip(features, gas, sources, strict=True):
        for axis, flow, side, chance in ((-1, FLOW_X, WIDTH, 0.5), (-2, FLOW_Y, HEIGHT, 0.15)):
            if rng.random() < chance:
                one[:], its_gas[:] = np.flip(one, axis), np.flip(its_gas, axis)
                one[[flow, -1] if moving and flow == FLOW_X else flow] *= -1
                its_sources[:, -1 - axis] = side - 1 - its_sources[:, -1 - axis]
        if rng.random() < 0.15:
            one[list(SIGNED)] *= -1
    pixels = torch.from_numpy(np.ascontiguousarray(features)).to(DEVICE)
    pixels = pixels.contiguous(memory_format=torch.channels_last)
    return [pixels.float().div_(STEPS_PER_UNIT), tensor(gas), tensor(sources)]


def _loss(output: torch.Tensor, gas: torch.Tensor, sources: torch.Tensor) -> torch.Tensor:
    down, across = (torch.arange(n, device=DEVICE) * STRIDE + 1.5 for n in output.shape[2:])
    places = torch.stack(torch.meshgrid(across, down, indexing="xy"))
    to_sources = sources[:, :, :2, None, None] - places
    distance, nearest = to_sources.square().sum(2).sqrt().min(1)
    to_source = to_sources.gather(1, nearest[:, None, None].expand(-1, 1, 2, -1, -1))[:, 0]
    visible = sources[:, :, 2].gather(1, nearest.flatten(1)).view_as(nearest) > VISIBLE_NOISES

    source = visible & (distance < NEAR_CELLS)
    no_source = distance > torch.where(visible, FAR_CELLS, HIDDEN_CELLS)
    cross_entropy = functional.binary_cross_entropy_with_logits
    wrong = cross_entropy(output[:, 0], source.float(), reduction="none") * (source | no_source)
    # One confident mistake raises a false alarm, however many places are right.
    worst = (wrong * no_source).flatten(1).amax(1).mean()

    miss = (output[:, 1:3] * VOTE_CELLS - to_source).abs().sum(1) + 0.2
    laplace = miss * torch.exp(-output[:, 3]) + 2 * output[:, 3]
    pointing = laplace * (visible & (distance < NEAR_CELLS + 3))
    plume = cross_entropy(output[:, 4], (gas / VISIBLE_NOISES - 0.5).clamp(0, 1))
    return (wrong.sum() + 0.15 * pointing.sum()) / (12 * len(output)) + 0.5 * worst + 2 * plume


def train_finder(
    examples: Examples, steps: int, seed: int, work: Path, out: Path, moving: bool = False
) -> None:
    """The finder for a moving camera starts from the one for a still camera."""
    torch.manual_seed(seed)
    model, name = Finder(), "finder_moving" if moving else "finder"
    if moving:
        model.load_state_dict(torch.load(work / "finder.pt", "cpu", weights_only=True)["model"])

    def batch_loss(rng: np.random.Generator) -> torch.Tensor:
        features, gas, sources = _augmented(examples.sample(rng, BATCH), rng, moving)
        return _loss(model(features).float(), gas, sources)

    fit(model, batch_loss, steps, work / f"{name}.pt", seed)
    export(model, (torch.zeros(1, CHANNELS, HEIGHT, WIDTH),), out / f"{name}.onnx", any_size=True)
