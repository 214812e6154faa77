"""Six levels from windows of frames: the tunnel paper's experiment, under three splits."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch
from sklearn import metrics
from torch.nn import functional

from gasleak_ros.calibrate.fit import fit_site
from gasleak_ros.calibrate.gather import Take, gather
from gasleak_ros.grade.levels import Grade
from gasleak_ros.grade.windows import STRIDE_FRAMES
from gasleak_ros.report.markdown import table
from gasleak_ros.settings import Settings
from gasleak_ros.simulate.robot import Robot
from gasleak_ros.training.loop import DEVICE, autocast, tensor
from gasleak_ros.training.papers import rig
from gasleak_ros.training.papers.models import LEVELS, TunnelNetwork
from gasleak_ros.training.shards import Examples

BATCH = 32
SPLITS = {"random": "Random windows", "take": "Other takes", "site": "Other sites"}

# Per split: true levels (n,) from 0, and probabilities (n, LEVELS).
Results = dict[str, tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Method:
    name: str
    variant: str = "enhanced"
    window: int = 10
    recurrent: bool = True
    steps: int = 400


METHODS = (
    Method("The paper's CRNN, 2400 steps", steps=2400),
    Method("CRNN, super-resolved"),
    Method("CRNN, plain", "plain"),
    Method("CRNN, background subtracted", "subtracted"),
    Method("CRNN, subtracted and super-resolved", "both"),
    *(Method(f"CRNN, windows of {frames}", window=frames) for frames in (5, 25, 50)),
    Method("Per-frame CNN with voting", recurrent=False),
)


def _random_split(roles: np.ndarray) -> np.ndarray:
    """The paper's 7:2:1, over the windows of the training takes."""
    dealt = np.random.default_rng(0).choice(
        ["train", "validate", "random"], len(roles), p=[0.7, 0.2, 0.1]
    )
    return np.where(roles == "train", dealt, roles)


def augment(window: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The paper's: a 45 degree turn or a mirror, then brightness, noise or a black square."""
    height, width = window.shape[1:]
    source, change = rng.integers(3), rng.integers(4)
    if source == 1:
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), 45, 1)
        window = np.array([cv2.warpAffine(frame, turn, (width, height)) for frame in window])
    window = (np.flip(window, int(rng.integers(1, 3))) if source == 2 else window).astype(
        np.float32
    ) / 255
    if change == 1:
        window *= rng.uniform(0.8, 1.2)
    elif change == 2:
        window += 0.01 * rng.standard_normal(window.shape, np.float32)
    elif change == 3:
        top, left = rng.integers(height), rng.integers(width)
        window[:, top : top + height // 5, left : left + height // 5] = 0
    return window


def _paper(method: Method, frames: np.ndarray, steps: int) -> Results:
    starts = np.arange(0, len(frames) - method.window + 1, STRIDE_FRAMES)
    starts = starts[frames["clip"][starts] == frames["clip"][starts + method.window - 1]]
    clips = frames["clip"][starts]
    roles, levels = _random_split(np.array([rig.role(number) for number in clips])), clips % LEVELS
    windows = frames[method.variant][starts[:, None] + np.arange(method.window)]

    torch.manual_seed(0)
    rng, model = (
        np.random.default_rng(0),
        TunnelNetwork(rig.INPUT_SIZE, method.recurrent).to(DEVICE),
    )
    # Added to the gradient, as plain Adam would, the paper's decay of 0.1 erases the weights.
    optimiser = torch.optim.AdamW(model.parameters(), 1e-4, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for _ in range(steps):
        chosen = rng.choice(np.flatnonzero(roles == "train"), BATCH)
        batch = np.array([augment(window, rng) for window in windows[chosen]])
        with autocast():
            logits = model(tensor(batch)).float()
        truth = tensor(levels[chosen]).long().repeat_interleave(logits.shape[1])
        optimiser.zero_grad()
        functional.cross_entropy(logits.flatten(0, 1), truth).backward()
        optimiser.step()
        schedule.step()

    results = {}
    with torch.no_grad():
        for split in SPLITS:
            logits = torch.cat(
                [model.eval()(part / 255) for part in tensor(windows[roles == split]).split(BATCH)]
            )
            votes = functional.one_hot(logits.argmax(2), LEVELS).float().mean(1)
            # Votes decide; the probabilities only break ties, and rank windows for the mAP.
            chances = logits.softmax(2).mean(1) + (0 if method.recurrent else 100) * votes
            results[split] = levels[roles == split], chances.cpu().numpy()
    return results


def _ours() -> dict[str, Results]:
    """Window by window, as the paper is scored; the product itself adds windows up."""
    takes: dict[int, Take] = {}
    for number in range(rig.CLIPS):
        seen = (observation for _, observation in Robot(rig.scenario(number)).observations())
        if take := gather(seen, Settings(), rig.LEVEL_LPM * (number % LEVELS + 1)):
            takes[number] = take
    clips = np.concatenate([np.full(len(take.weights), number) for number, take in takes.items()])
    roles = _random_split(np.array([rig.role(number) for number in clips]))
    training = {
        number: replace(
            take,
            features=take.features[kept],
            weights=take.weights[kept],
            stretches=take.stretches[kept],
        )
        for number, take in takes.items()
        if (kept := roles[clips == number] == "train").any()
    }
    site = fit_site(list(training.values()), list(training)).model
    features = np.concatenate([take.features for take in takes.values()])
    log_rates = {
        "gasleak_ros, as shipped": features[:, 0],
        "gasleak_ros, site model": np.array([site.head_for(row).log_rate(row) for row in features]),
    }
    results = {}
    for name, values in log_rates.items():
        chances = np.array([Grade(math.exp(value), 0.05).level_probabilities for value in values])
        results[name] = {s: (clips[roles == s] % LEVELS, chances[roles == s]) for s in SPLITS}
    return results


def _scores(levels: np.ndarray, chances: np.ndarray) -> list[str]:
    answers = chances.argmax(1)
    macro = metrics.precision_recall_fscore_support(
        levels, answers, average="macro", zero_division=0
    )
    mean_ap = metrics.average_precision_score(np.eye(LEVELS)[levels], chances)
    return [f"{100 * score:.1f}" for score in (np.mean(answers == levels), *macro[:3], mean_ap)]


def compare_grading(effort: float, work: Path, workers: int) -> str:
    examples = Examples(work / "rig", rig.film, 0, rig.CLIPS, workers)
    frames = examples.take(range(len(examples)))
    results = {
        m.name: _paper(m, frames, max(round(m.steps * effort), 2)) for m in METHODS
    } | _ours()
    rows = [
        [name, *(_scores(*by_split[s])[0] for s in SPLITS)] for name, by_split in results.items()
    ]
    tables = [table(["Exact level (%)", *SPLITS.values()], rows)]
    headline = METHODS[0].name, "gasleak_ros, site model"
    rows = [
        [name, title, *_scores(*results[name][s])]
        for name in headline
        for s, title in SPLITS.items()
    ]
    tables.append(table(["Method", "Split", "Accuracy", "Precision", "Recall", "F1", "mAP"], rows))
    for name in headline:
        levels, chances = results[name]["take"]
        counts = metrics.confusion_matrix(levels, chances.argmax(1), labels=range(LEVELS))
        header = [f"{name}, other takes", *(f"said {level + 1}" for level in range(LEVELS))]
        tables.append(table(header, [[f"level {n}", *row] for n, row in enumerate(counts, 1)]))
    return "\n\n".join(tables)
