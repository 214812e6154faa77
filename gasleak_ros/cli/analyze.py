"""gasleak analyze"""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

from gasleak_ros.cli import options
from gasleak_ros.cli.progress import progress_bar


def analyze(
    source: options.Input,
    out: Annotated[Path, Option(help="The folder for leaks.json, leaks.csv and report.html.")],
    range_m: options.Range = None,
    air_temp: options.AirTemp = None,
    hfov: options.Hfov = None,
    fps: options.Fps = None,
    topic: options.Topic = None,
    camera: options.Camera = None,
    config: options.Config = None,
    model: options.Model = None,
    threads: Annotated[int | None, Option(help="Threads for OpenCV and the networks.")] = None,
) -> None:
    """Find the leaks in a recording and write a report."""
    from gasleak_ros import analysis
    from gasleak_ros.recordings.opener import open_recording
    from gasleak_ros.report.files import check_writable, write_report
    from gasleak_ros.report.page import verdict
    from gasleak_ros.report.text import describe

    settings = options.settings_from(
        config,
        range_m=range_m,
        air_temp_c=air_temp,
        hfov_deg=hfov,
        camera=camera,
        model=model,
        threads=threads,
    )
    check_writable(out)
    recording = open_recording(source, fps, topic)
    with progress_bar("Analysing", recording.frames) as advance:
        result = analysis.analyze(recording, settings, advance)
    write_report(result, source.resolve().name, out)

    echo(f"{verdict(result)[1]}.")
    for line in [*map(describe, result.leaks), *(f"note: {notice}" for notice in result.notices)]:
        echo(f"  {line}")
    echo(f"Report: {out / 'report.html'}")
