"""Trains the shipped networks from simulation: `python -m gasleak_ros.training`."""

import os
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import torch
import typer

from gasleak_ros.networks import SHIPPED
from gasleak_ros.training.crnn import train_crnn
from gasleak_ros.training.crnn_data import simulate_windows
from gasleak_ros.training.enhancer_data import simulate_plume_clip, simulate_scene_clips
from gasleak_ros.training.enhancer_training import train_basicvsr, train_enhancer
from gasleak_ros.training.finder import train_finder
from gasleak_ros.training.finder_data import simulate_moving_views, simulate_still_views
from gasleak_ros.training.shards import Examples

# Seeds below this are kept for testing.
FIRST_TRAINING_SEED = 1_000_000


def main(
    out: Annotated[Path, typer.Option(help="The model folder to write.")] = SHIPPED,
    work: Annotated[Path, typer.Option(help="For examples and checkpoints.")] = Path("out/train"),
    only: Annotated[list[str] | None, typer.Option(help="The networks to train, by name.")] = None,
    effort: Annotated[float, typer.Option(min=0, help="Scales examples and steps.")] = 1.0,
    threads: Annotated[int, typer.Option(min=1)] = os.cpu_count() or 1,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Simulate, train and export. Run it again to resume."""
    # Name: how to simulate a clip, how many, how to train, and for how many steps.
    recipes: dict[str, tuple[Any, int, Any, int]] = {
        "finder": (simulate_still_views, 13_000, train_finder, 34_000),
        "enhancer": (simulate_plume_clip, 2_000, train_enhancer, 3_000),
        "crnn": (partial(simulate_windows, out), 23_000, train_crnn, 22_000),
        "finder_moving": (
            simulate_moving_views,
            31_000,
            partial(train_finder, moving=True),
            38_000,
        ),
        "basicvsr": (simulate_scene_clips, 1_200, train_basicvsr, 2_500),
    }
    if unknown := set(only or ()) - set(recipes):
        raise typer.BadParameter(f"no network is called {', '.join(sorted(unknown))}")
    torch.set_num_threads(threads)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the simulating processes, one per core
    work = work / f"seed-{seed}"
    for index, (name, (simulate, clips, train, steps)) in enumerate(recipes.items()):
        if not only or name in only:
            first_seed = FIRST_TRAINING_SEED * (1 + index + 10 * seed)
            clips, steps = (max(round(effort * count), 4) for count in (clips, steps))
            train(
                Examples(work / name, simulate, first_seed, clips, threads), steps, seed, work, out
            )


if __name__ == "__main__":
    typer.run(main)
