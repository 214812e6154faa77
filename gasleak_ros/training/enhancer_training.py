"""Trains both configurations of the enhancer, on the cleaned and on the final frames."""

from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from gasleak_ros.enhance import CHUNK_FRAMES
from gasleak_ros.grade.crop import CROP_PX
from gasleak_ros.training.enhancer import CausalStep, VideoEnhancer
from gasleak_ros.training.enhancer_data import COARSE_PX
from gasleak_ros.training.export import export
from gasleak_ros.training.loop import fit, tensor
from gasleak_ros.training.shards import Examples


def _charbonnier(error: torch.Tensor) -> torch.Tensor:
    # A wide knee keeps the loss square for small errors, which preserves a faint plume's sum.
    return torch.sqrt(error.float() ** 2 + 0.3**2).mean()


def _loss(model: VideoEnhancer, batch: np.ndarray, sign: float) -> torch.Tensor:
    coarse, sharp = (sign * tensor(batch[name]).transpose(0, 1) for name in ("coarse", "sharp"))
    flows, scales = coarse.new_zeros(len(coarse), 4 * len(batch), 1, 1), [2] * len(batch)
    if model.align:
        flows, scales = (
            tensor(batch["flows"]).transpose(0, 1).flatten(1, 2),
            batch["scale"].tolist(),
        )
    cleaned, *enlarged = model(coarse, flows)
    losses = []
    for clip, scale in enumerate(scales):
        truth = sharp[:, clip, : scale * COARSE_PX, : scale * COARSE_PX]
        losses.append(_charbonnier(enlarged[model.scales.index(scale)][:, clip] - truth))
        losses.append(0.3 * _charbonnier(cleaned[:, clip] - functional.avg_pool2d(truth, scale)))
    return torch.stack(losses).mean()


def _train(
    model: VideoEnhancer, examples: Examples, batch: int, steps: int, seed: int, checkpoint: Path
) -> None:
    def batch_loss(rng: np.random.Generator) -> torch.Tensor:
        return _loss(model, examples.sample(rng, batch), float(rng.choice([-1, 1])))

    fit(model, batch_loss, steps, checkpoint, seed, weight_decay=0.01)


def train_enhancer(examples: Examples, steps: int, seed: int, work: Path, out: Path) -> None:
    torch.manual_seed(seed)
    model = VideoEnhancer.causal()
    _train(model, examples, 8, steps, seed, work / "enhancer.pt")
    example = tuple(torch.zeros(1, c, CROP_PX, CROP_PX) for c in (1, model.width, model.width))
    export(CausalStep(model), example, out / "enhancer.onnx", any_size=True)


def train_basicvsr(examples: Examples, steps: int, seed: int, work: Path, out: Path) -> None:
    torch.manual_seed(seed)
    model = VideoEnhancer.basic_vsr_plus_plus()
    _train(model, examples, 3, steps, seed, work / "basicvsr.pt")
    example = tuple(torch.zeros(CHUNK_FRAMES, c, 40, 56) for c in (1, 4))
    export(model, example, out / "basicvsr.onnx", any_size=True)
