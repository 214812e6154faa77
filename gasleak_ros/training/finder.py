"""The leak/no-leak network: a small U-Net in which each place near a source points at it."""

from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from gasleak_ros.detect.background import CHANNELS, FLOW_X, FLOW_Y, SIGNED
from gasleak_ros.detect.finder import PLUME_CELLS, QUORUM, STRIDE, VOTE_CELLS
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
NO_GAS_NOISES = 0.3
MAX_SHIFT_PLACES = 3
# A view that raised a false alarm is drawn this many times as often as one that did not.
HARD_VIEW_ODDS = 10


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


def _shift(features: np.ndarray, gas: np.ndarray, sources: np.ndarray, places: np.ndarray) -> None:
    """In place. To a network that halves its input five times, a shifted view is a new one."""
    for axis, count in zip((-1, -2), places.tolist(), strict=True):
        for image, shift in ((features, STRIDE * count), (gas, count)):
            lines = np.moveaxis(image, axis, 0)[:: -1 if shift < 0 else 1]
            lines[abs(shift) :] = lines[: len(lines) - abs(shift)].copy()
            lines[: abs(shift)] = 0
    sources[:, :2] += STRIDE * places
    sources[:, 2] *= ((sources[:, :2] >= 0) & (sources[:, :2] < (WIDTH, HEIGHT))).all(1)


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
        _shift(one, its_gas, its_sources, rng.integers(-MAX_SHIFT_PLACES, MAX_SHIFT_PLACES + 1, 2))
    pixels = torch.from_numpy(np.ascontiguousarray(features)).to(DEVICE)
    pixels = pixels.contiguous(memory_format=torch.channels_last)
    return [pixels.float().div_(STEPS_PER_UNIT), tensor(gas), tensor(sources)]


def _best_few(logits: torch.Tensor, among: torch.Tensor) -> torch.Tensor:
    return logits.masked_fill(~among, -30).flatten(1).topk(QUORUM).values.mean(1)


def _loss(
    output: torch.Tensor, gas: torch.Tensor, sources: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """The batch's loss, and how badly each view raised a false alarm."""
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
    worst = (wrong * no_source).flatten(1).amax(1)

    miss = (output[:, 1:3] * VOTE_CELLS - to_source).abs().sum(1) + 0.2
    laplace = miss * torch.exp(-output[:, 3]) + 2 * output[:, 3]
    pointing = laplace * (visible & (distance < NEAR_CELLS + 3))
    plume = cross_entropy(output[:, 4], (gas / VISIBLE_NOISES - 0.5).clamp(0, 1))

    # Whether there is gas at all is often plain where its source is not.
    in_plume = visible & (distance < PLUME_CELLS)
    unseen = functional.softplus(-_best_few(output[:, 4], in_plume)) * in_plume.flatten(1).any(1)
    no_gas = (functional.max_pool2d(gas, 7, 1, 3) < NO_GAS_NOISES) & (distance > HIDDEN_CELLS)
    imagined = functional.softplus(_best_few(output[:, 4], no_gas))

    placing = (wrong.sum() + 0.15 * pointing.sum()) / (12 * len(output)) + 0.3 * worst.mean()
    return placing + 2 * plume + (0.5 * unseen + 2 * imagined).mean(), imagined.detach()


def train_finder(
    examples: Examples, steps: int, seed: int, work: Path, out: Path, moving: bool = False
) -> None:
    """The finder for a moving camera starts from the one for a still camera."""
    torch.manual_seed(seed)
    model, name = Finder(), "finder_moving" if moving else "finder"
    if moving:
        model.load_state_dict(torch.load(work / "finder.pt", "cpu", weights_only=True)["model"])

    odds = np.full(len(examples), 2.0)

    def batch_loss(rng: np.random.Generator) -> torch.Tensor:
        rows = rng.choice(len(odds), BATCH, p=odds / odds.sum())
        features, gas, sources = _augmented(examples.take(rows), rng, moving)
        loss, alarms = _loss(model(features).float(), gas, sources)
        odds[rows] = 1 + (HARD_VIEW_ODDS - 1) * alarms.clamp(max=1).cpu().numpy()
        return loss

    fit(model, batch_loss, steps, work / f"{name}.pt", seed)
    export(model, (torch.zeros(1, CHANNELS, HEIGHT, WIDTH),), out / f"{name}.onnx", any_size=True)
