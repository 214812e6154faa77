"""gasleak bench"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option, echo


def bench(
    full: Annotated[bool, Option(help="Every size and interface. Takes several minutes.")] = False,
    frames: Annotated[int, Option(min=60, max=10_000, help="Per recording.")] = 450,
    seed: Annotated[int, Option(min=0, help="Draws the simulated scenes.")] = 0,
) -> None:
    """Time the pipeline on one thread against OpenCV's MOG2, on simulated recordings."""
    from gasleak_ros.bench.run import benchmark

    echo("Simulating and timing; this takes a minute or more.", err=True)
    with TemporaryDirectory() as folder:
        for part in benchmark(Path(folder), frames, seed, full):
            echo(f"{part}\n")
