"""gasleak analyze"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from gasleak_ros.cli.progress import progress_bar


def analyze(
    source: Annotated[Path, Argument(metavar="INPUT", help="A bag, video or folder of images.")],
    out: Annotated[Path, Option(help="The folder for leaks.json, leaks.csv and report.html.")],
    range_m: Annotated[float | None, Option("--range", help="Metres to the leak.")] = None,
    air_temp: Annotated[float | None, Option(help="Air temperature in °C.")] = None,
    hfov: Annotated[float | None, Option(help="Horizontal field of view in degrees.")] = None,
    fps: Annotated[float | None, Option(help="The true frame rate of a video or folder.")] = None,
    topic: Annotated[str | None, Option(help="The thermal image topic of a bag.")] = None,
    camera: Annotated[str | None, Option(help="A camera profile, such as lwir-filtered.")] = None,
    config: Annotated[
        Path | None, Option(help="The node's YAML file. Options override it.")
    ] = None,
    model: Annotated[str | None, Option(help="A model folder.")] = None,
    threads: Annotated[int | None, Option(help="Threads for OpenCV and the networks.")] = None,
) -> None:
    """Find the leaks in a recording and write a report."""
    from gasleak_ros import analysis
    from gasleak_ros.recordings.opener import open_recording
    from gasleak_ros.report.files import check_writable, write_report
    from gasleak_ros.report.page import verdict
    from gasleak_ros.report.text import describe
    from gasleak_ros.settings import make_settings, read_config

    options = {
        "range_m": range_m,
        "air_temp_c": air_temp,
        "hfov_deg": hfov,
        "camera": camera,
        "model": model,
        "threads": threads,
    }
    given = {name: value for name, value in options.items() if value is not None}
    settings = make_settings((read_config(config) if config else {}) | given)
    check_writable(out)
    recording = open_recording(source, fps, topic)
    with progress_bar("Analysing", recording.frames) as advance:
        result = analysis.analyze(recording, settings, advance)
    write_report(result, source.resolve().name, out)

    echo(f"{verdict(result)[1]}.")
    for line in [*map(describe, result.leaks), *(f"note: {notice}" for notice in result.notices)]:
        echo(f"  {line}")
    echo(f"Report: {out / 'report.html'}")
