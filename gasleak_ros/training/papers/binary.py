"""Leak or no leak, frame by frame, by distance and category: Raj and Srivastava's experiment."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from gasleak_ros.camera.frame import Frame
from gasleak_ros.pipeline import Pipeline
from gasleak_ros.report.markdown import table
from gasleak_ros.simulate.conditions import Conditions
from gasleak_ros.simulate.scenario import Scenario
from gasleak_ros.training.envelope import exactly
from gasleak_ros.training.loop import fit, tensor
from gasleak_ros.training.papers.backgrounds import BACKGROUNDS
from gasleak_ros.training.papers.farneback import Thresholds, moving_areas
from gasleak_ros.training.papers.models import BINARY_INPUT, binary_cnn
from gasleak_ros.training.shards import Example, Examples

DISTANCES_M = (4.2, 7.3, 12.1, 15.9, 18.3)
CATEGORY_LPM = {"a": 1.5, "b": 7.5, "c": 16, "d": 25, "e": 35, "f": 48}
FIRST_SEED = 700_000
# Each site is filmed at one distance. Sites are dealt to training, validation and test in turn.
ROLES = ("train", "train", "validate", "test", "test")
FRAMES, FIRST_SCORED, SCORED_EVERY = 100, 40, 3
FOLDS = 10
YARD = Conditions(
    160, 120, 15, 8, "mwir-cooled", outdoors=True, contrast_k=(-30, -10), either_sign=False,
    draught_m_s=(0.2, 2), lens_mm=(18, 18), opening_mm=(20, 50), vibration_mrad=(0, 0.2),
    noise_mk=(10, 25), shutter_chance=0, lossy_chance=0,
)  # fmt: skip


def film_site(seed: int) -> Iterator[Example]:
    """No leak and then each category, through every method that needs no training."""
    distance, turn = seed % len(DISTANCES_M), seed // len(DISTANCES_M) % len(ROLES)
    site = replace(YARD, range_m=exactly(DISTANCES_M[distance]))
    scored = np.arange(FIRST_SCORED, FRAMES, SCORED_EVERY)

    def film(rate_lpm: float, take: int) -> list[Frame]:
        conditions = replace(site, exact_lpm=(rate_lpm,), take=take)
        return [shot.frame for shot in Scenario(seed, conditions, FRAMES / site.fps).shots()]

    leak_free = np.array([frame.pixels for frame in film(0, take=99)])
    for category, rate_lpm in enumerate([0, *CATEGORY_LPM.values()]):
        frames = film(rate_lpm, take=category)
        pixels = np.array([frame.pixels for frame in frames])
        foregrounds = {name: subtract(pixels, leak_free) for name, subtract in BACKGROUNDS.items()}
        mask, pipeline, ours = foregrounds["mog"], Pipeline(), []
        for frame in frames if ROLES[turn] == "test" else ():
            pipeline.feed(frame)
            ours.append(any(frame.time_s - leak.last_seen_s < 0.5 for leak in pipeline.confirmed))
        yield {
            "role": np.array(ROLES[turn], "U8"),
            "distance": np.array(distance),
            "category": np.array(category),
            "areas": moving_areas(mask[scored - 1], mask[scored]),
            "ours": np.array(ours or [False] * FRAMES)[scored],
        } | {
            name: np.array(
                [cv2.resize(f, BINARY_INPUT, interpolation=cv2.INTER_AREA) for f in clip[scored]]
            )
            for name, clip in foregrounds.items()
        }


def _cnn_answers(clips: np.ndarray, background: str, steps: int, work: Path) -> np.ndarray:
    torch.manual_seed(0)
    model, training = binary_cnn(), clips[clips["role"] == "train"]
    pools = [
        np.concatenate(training[background][(training["category"] > 0) == leak]) for leak in (0, 1)
    ]

    def batch_loss(rng: np.random.Generator) -> torch.Tensor:
        frames = np.concatenate([pool[rng.integers(len(pool), size=16)] for pool in pools])
        labels = tensor(np.repeat([0, 1], 16)).long()
        return functional.cross_entropy(model(tensor(frames)[:, None] / 255).float(), labels)

    fit(model, batch_loss, steps, work / f"binary-{background}.pt", 0, 1e-3, weight_decay=0)
    with torch.no_grad():
        logits = [model(torch.tensor(clip)[:, None] / 255) for clip in clips[background]]
    return torch.stack(logits).argmax(-1).numpy() == 1


def _accuracy(right: np.ndarray, leaks: np.ndarray, chosen: np.ndarray) -> str:
    """Leak and no-leak frames count half each; the spread is over ten random folds."""
    rng, halves = np.random.default_rng(0), []
    for leak in (False, True):
        marks = rng.permutation(right[chosen & (leaks == leak)].ravel())
        halves.append([fold.mean() for fold in np.array_split(marks, FOLDS)])
    folds = 100 * np.mean(halves, axis=0)
    return f"{folds.mean():.0f} ± {folds.std():.0f}"


def compare_detection(backgrounds: list[str], effort: float, work: Path, workers: int) -> str:
    sites = len(DISTANCES_M) * len(ROLES) * max(round(2 * effort), 1)
    examples = Examples(work / "yards", film_site, FIRST_SEED, sites, workers)
    clips = examples.take(range(len(examples)))
    leaks, test = clips["category"] > 0, clips["role"] == "test"
    steps = max(round(1000 * effort), 2)
    answers = {
        f"CNN, background `{name}`": _cnn_answers(clips, name, steps, work) for name in backgrounds
    }

    answers["Farnebäck"] = np.zeros_like(clips["ours"])
    for distance in range(len(DISTANCES_M)):
        here = clips["distance"] == distance
        tuning = here & (clips["role"] == "validate")
        truth = np.repeat(leaks[tuning], clips["ours"].shape[1])
        thresholds = Thresholds.tuned(np.concatenate(clips["areas"][tuning]), truth)
        answers["Farnebäck"][here] = [thresholds.leaks(areas) for areas in clips["areas"][here]]
    answers["gasleak_ros, as shipped"] = clips["ours"]

    groups = {f"{m} m": clips["distance"] == index for index, m in enumerate(DISTANCES_M)}
    groups |= {name: np.isin(clips["category"], (0, n)) for n, name in enumerate(CATEGORY_LPM, 1)}
    rows = [
        [
            name,
            *(
                _accuracy(answer == leaks[:, None], leaks, test & group)
                for group in groups.values()
            ),
        ]
        for name, answer in answers.items()
    ]
    return table(["Accuracy (%)", *groups], rows)
