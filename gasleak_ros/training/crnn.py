"""The CRNN that grades a plume: convolutions on each frame, then a BiLSTM over the window."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

from gasleak_ros.grade.crop import CONTEXT_CHANNELS, CONTEXT_FLOW_X, CROP_PX
from gasleak_ros.grade.summary import HIDDEN_FEATURES
from gasleak_ros.grade.windows import WINDOW_FRAMES
from gasleak_ros.training.export import export
from gasleak_ros.training.layers import Residual, conv
from gasleak_ros.training.loop import fit, tensor
from gasleak_ros.training.shards import STEPS_PER_UNIT, Examples

BATCH = 32
EMBEDDING = 64


def _pooled() -> list[nn.Module]:
    return [nn.AdaptiveAvgPool2d(1), nn.Flatten()]


def frame_encoder() -> nn.Sequential:
    """Sees an enhanced frame with the one before it, since pooling would hide the gas's speed."""
    return nn.Sequential(
        conv(2, 16, 4, kernel=6),
        conv(16, 32, 2),
        conv(32, 48, 2),
        conv(48, EMBEDDING, 2),
        *_pooled(),
    )


class WindowGrader(nn.Module):
    """From a window's embeddings and the crop's context to log L/min and the log of its sigma."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(EMBEDDING, 32, batch_first=True, bidirectional=True)
        self.context = nn.Sequential(
            conv(CONTEXT_CHANNELS, 32),
            conv(32, 48, 2),
            Residual(conv(48, 48)),
            conv(48, 64, 2),
            Residual(conv(64, 64)),
            conv(64, 96, 2),
            Residual(conv(96, 96)),
            *_pooled(),
        )
        self.head = nn.Sequential(
            nn.Linear(64 + 96, HIDDEN_FEATURES), nn.ReLU(), nn.Linear(HIDDEN_FEATURES, 2)
        )

    def forward(
        self, embeddings: torch.Tensor, context: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Also returns the hidden layer, which site models build on."""
        summary = torch.cat([self.lstm(embeddings)[0].mean(1), self.context(context)], 1)
        with torch.autocast(summary.device.type, enabled=False):
            hidden = self.head[:2](summary.float())
            return self.head[2](hidden) + hidden.new_tensor([2.0, -1.0]), hidden


class Crnn(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.frame, self.window = frame_encoder(), WindowGrader()

    def forward(self, frames: torch.Tensor, context: torch.Tensor) -> torch.Tensor:
        """`frames` is (batch, WINDOW_FRAMES + 1, height, width)."""
        pairs = torch.stack([frames[:, :-1], frames[:, 1:]], -1).flatten(0, 1).permute(0, 3, 1, 2)
        return self.window(self.frame(pairs).unflatten(0, (len(frames), -1)), context)[0]


def _augmented(batch: np.ndarray, rng: np.random.Generator) -> list[torch.Tensor]:
    """Mirrors and shifts. Gravity rules out other turns."""
    for frames, context in zip(batch["frames"], batch["context"], strict=True):
        if rng.random() < 0.5:
            frames[:], context[:] = frames[..., ::-1], context[..., ::-1]
            context[list(CONTEXT_FLOW_X)] *= -1
        shift = rng.integers(-1, 2, 2)
        frames[:], context[:] = np.roll(frames, 2 * shift, (1, 2)), np.roll(context, shift, (1, 2))
    return [tensor(batch[name]).div_(STEPS_PER_UNIT) for name in ("frames", "context")]


def train_crnn(examples: Examples, steps: int, seed: int, work: Path, out: Path) -> None:
    torch.manual_seed(seed)
    model = Crnn()

    def batch_loss(rng: np.random.Generator) -> torch.Tensor:
        batch = examples.sample(rng, BATCH)
        log_rate, log_sigma = model(*_augmented(batch, rng)).unbind(1)
        error = (log_rate - tensor(batch["rate_lpm"]).log()).abs()
        # The sigma learns the error without being allowed to excuse it.
        laplace = 2**0.5 * error.detach() * torch.exp(-log_sigma) + log_sigma
        return (error + 0.1 * laplace).mean()

    fit(model, batch_loss, steps, work / "crnn.pt", seed, weight_decay=0.15)
    export(model.frame, (torch.zeros(1, 2, 2 * CROP_PX, 2 * CROP_PX),), out / "crnn_frame.onnx")
    window = torch.zeros(1, WINDOW_FRAMES, EMBEDDING)
    context = torch.zeros(1, CONTEXT_CHANNELS, CROP_PX, CROP_PX)
    export(model.window, (window, context), out / "crnn_window.onnx")
