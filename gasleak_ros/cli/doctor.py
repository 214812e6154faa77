"""gasleak doctor"""

from typer import echo

from gasleak_ros.cli import options


def doctor(
    source: options.Input,
    range_m: options.Range = None,
    air_temp: options.AirTemp = None,
    hfov: options.Hfov = None,
    fps: options.Fps = None,
    topic: options.Topic = None,
    camera: options.Camera = None,
    config: options.Config = None,
) -> None:
    """Say what a recording holds, what can be done with it, and what would mend each lack."""
    from gasleak_ros.doctor import examine
    from gasleak_ros.recordings.opener import open_recording

    settings = options.settings_from(
        config, range_m=range_m, air_temp_c=air_temp, hfov_deg=hfov, camera=camera
    )
    checkup = examine(open_recording(source, fps, topic), settings)
    width = max(map(len, checkup.found))
    for name, value in checkup.found.items():
        echo(f"{name:{width}}  {value}")
    echo()
    for ability, lacks in checkup.lacks.items():
        echo(f"Can {ability}: {'no: ' + '; '.join(lacks) if lacks else 'yes'}")
    for notice in checkup.notices:
        echo(f"note: {notice}")
