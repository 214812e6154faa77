"""Prints the tables of docs/papers.md: `python -m gasleak_ros.training.papers`."""

import os
from pathlib import Path
from typing import Annotated

import torch
import typer

from gasleak_ros.training.papers.backgrounds import BACKGROUNDS
from gasleak_ros.training.papers.binary import compare_detection
from gasleak_ros.training.papers.calibrated_rig import score_calibrated_rigs
from gasleak_ros.training.papers.grading import compare_grading


def main(
    work: Annotated[Path, typer.Option(help="For clips and checkpoints.")] = Path("out/papers"),
    detection: Annotated[bool, typer.Option(help="Compare leak against no leak.")] = True,
    grading: Annotated[bool, typer.Option(help="Compare the six levels.")] = True,
    rigs: Annotated[bool, typer.Option(help="Score site models on the rig.")] = True,
    background: Annotated[
        list[str] | None, typer.Option(help=f"For the binary CNN: {', '.join(BACKGROUNDS)}.")
    ] = None,
    effort: Annotated[float, typer.Option(min=0, help="Scales sites and steps.")] = 1.0,
    threads: Annotated[int, typer.Option(min=1)] = os.cpu_count() or 1,
) -> None:
    if unknown := set(background or ()) - set(BACKGROUNDS):
        raise typer.BadParameter(f"no background is called {', '.join(sorted(unknown))}")
    torch.set_num_threads(threads)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if detection:
        print(compare_detection(background or list(BACKGROUNDS), effort, work, threads), flush=True)
    if grading:
        print("\n" + compare_grading(effort, work, threads), flush=True)
    if rigs:
        print("\n" + score_calibrated_rigs(effort, threads))


if __name__ == "__main__":
    typer.run(main)
