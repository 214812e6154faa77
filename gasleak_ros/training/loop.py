"""The training loop that every network shares."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import nn

CHECKPOINT_STEPS = 500
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def autocast() -> torch.autocast:
    # Without hardware for it, bfloat16 is slower than float32.
    halve = DEVICE.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=halve)


def fit(
    model: nn.Module,
    batch_loss: Callable[[np.random.Generator], torch.Tensor],
    steps: int,
    checkpoint: Path,
    seed: int,
    learning_rate: float = 3e-3,
    weight_decay: float = 0.05,
) -> None:
    """Train in place, resuming from `checkpoint` if it exists. Leaves the model on the CPU."""
    model.to(DEVICE, memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(
        model.parameters(), learning_rate, weight_decay=weight_decay, fused=True
    )
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, DEVICE, weights_only=True)
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["step"]
    losses = []
    for step in range(done + 1, steps + 1):
        warm_up, cool_down = step / (0.03 * steps), (steps + 1 - step) / (0.7 * steps)
        optimiser.param_groups[0]["lr"] = learning_rate * min(warm_up, 1, cool_down)
        with autocast():
            loss = batch_loss(np.random.default_rng([seed, step]))
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 2.0)
        optimiser.step()
        losses.append(loss.item())
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            state = {"model": model.state_dict(), "optimiser": optimiser.state_dict(), "step": step}
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            print(f"{checkpoint.stem}: step {step}/{steps}, loss {np.mean(losses):.4f}", flush=True)
            losses.clear()
    model.to("cpu", memory_format=torch.contiguous_format).eval()


def tensor(array: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(np.ascontiguousarray(array)).to(DEVICE).float()
