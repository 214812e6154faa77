"""The entry point. Commands import their work when they run, so that --help answers at once."""

import os
import sys

import typer

from gasleak_ros.cli import analyze, bench, doctor, enhance, evaluate, leaks, simulate, train
from gasleak_ros.errors import InputError

app = typer.Typer(
    help="Find, grade and locate methane leaks in thermal video.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    analyze.analyze,
    simulate.simulate,
    train.train,
    evaluate.evaluate,
    enhance.enhance,
    doctor.doctor,
    bench.bench,
):
    app.command()(command)
app.add_typer(leaks.app, name="leaks")


def main() -> None:
    # The matrices here are tiny, and BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", str(4096 * 4096))
    try:
        app(prog_name="gasleak")
    except (InputError, OSError) as error:
        typer.echo(f"gasleak: {error}", err=True)
        sys.exit(2)
