"""Measures the product on simulated trials: `python -m gasleak_ros.evaluation halts`."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Annotated

import typer

from gasleak_ros.evaluation.suites import SUITES
from gasleak_ros.evaluation.trial import run_trial
from gasleak_ros.settings import Settings


def main(
    names: Annotated[list[str], typer.Argument(help=f"Any of {', '.join(SUITES)}.")],
    count: Annotated[int | None, typer.Option(min=1, help="Trials per suite.")] = None,
    first_seed: Annotated[int, typer.Option(min=0, max=900_000)] = 500_000,
    model: Annotated[str, typer.Option(help="A model folder.")] = "",
    workers: Annotated[int, typer.Option(min=1)] = os.cpu_count() or 1,
) -> None:
    if unknown := set(names) - set(SUITES):
        raise typer.BadParameter(f"no suite is called {', '.join(sorted(unknown))}")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        for name in names:
            suite = SUITES[name]
            trials = map(suite.trial, range(first_seed, first_seed + (count or suite.count)))
            outcomes = list(pool.map(partial(run_trial, settings=Settings(model=model)), trials))
            print(f"{name} (simulated)")
            for figure, value in suite.summary(outcomes).items():
                print(f"  {figure}: {value}", flush=True)


if __name__ == "__main__":
    typer.run(main)
