"""gasleak analyze"""

from contextlib import ExitStack, closing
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
    register: Annotated[Path | None, Option(help="A leak register to enter the leaks in.")] = None,
    map_name: Annotated[str | None, Option(help="Keeps maps apart in one register.")] = None,
    sections: Annotated[str | None, Option(help="A CSV of named tunnel sections.")] = None,
    bag_out: Annotated[
        Path | None, Option(help="An MCAP bag to create, for RViz or Foxglove.")
    ] = None,
) -> None:
    """Find the leaks in a recording and write a report."""
    from gasleak_ros.analysis import Feed, replay
    from gasleak_ros.patrol import Patrol
    from gasleak_ros.recordings.opener import open_recording
    from gasleak_ros.report.files import check_writable, write_report
    from gasleak_ros.report.page import render_page, verdict
    from gasleak_ros.report.text import describe
    from gasleak_ros.store.changes import changes

    settings = options.settings_from(
        config,
        range_m=range_m,
        air_temp_c=air_temp,
        hfov_deg=hfov,
        camera=camera,
        model=model,
        threads=threads,
        map_name=map_name,
        sections=sections,
    )
    check_writable(out)
    recording = open_recording(source, fps, topic)
    patrol = Patrol(settings, register, source.resolve().name)
    with ExitStack() as stack:
        advance = stack.enter_context(progress_bar("Analysing", recording.frames))
        observations = stack.enter_context(closing(recording.read_ahead()))
        feed: Feed = patrol.feed
        if bag_out:
            from gasleak_ros.report.bag import ResultsBag

            feed = stack.enter_context(closing(ResultsBag(bag_out, patrol))).feed
        cut_short = replay(observations, patrol.pipeline, feed, advance)
    patrol.notices = [*recording.notices, *filter(None, [cut_short])]
    patrol.finish(complete=not cut_short)
    patrol.notices += filter(None, [patrol.storage_fault])

    assert patrol.keeper.registrar  # or `replay` would have refused the recording
    kept = patrol.keeper.registrar.register
    result, patrol_id = patrol.summary(not cut_short), patrol.keeper.registrar.patrol
    leaks = [leak for leak in patrol.leaks.values() if leak.confirmed_s is not None]
    stored = {leak["id"]: leak for leak in kept.leaks(patrol_id)}
    result |= {"topics": recording.topics, "leaks": [stored[leak.id] for leak in leaks]}
    if register:
        result["changes"] = changes(kept, patrol_id)
    write_report(out, result, render_page(kept, patrol_id))
    patrol.keeper.close()

    echo(f"{verdict(len(leaks), result)[1]}.")
    lines = [*map(describe, leaks), *(f"note: {notice}" for notice in result["notices"])]
    lines += [f"{name}: {', '.join(ids)}" for name, ids in result.get("changes", {}).items() if ids]
    echo("".join(f"  {line}\n" for line in lines) + f"Report: {out / 'report.html'}")
