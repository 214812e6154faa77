"""gasleak enhance"""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from gasleak_ros.cli import options
from gasleak_ros.cli.progress import progress_bar
from gasleak_ros.errors import InputError


def enhance(
    source: options.Input,
    out: Annotated[Path, Option(help="A video, or a folder for PNGs if it has no extension.")],
    scale: Annotated[int, Option(help="2 or 4.")] = 2,
    fps: options.Fps = None,
    topic: options.Topic = None,
    threads: Annotated[int, Option(min=1, max=64, help="Threads for the network.")] = options.CORES,
) -> None:
    """Clean and enlarge a recording with BasicVSR++."""
    import numpy as np

    from gasleak_ros import enhance as enhancing
    from gasleak_ros.networks import SHIPPED, load_network
    from gasleak_ros.recordings.opener import open_recording
    from gasleak_ros.recordings.video_writer import write_pngs, write_video

    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} already exists; nothing is overwritten")
    recording = open_recording(source, fps, topic)
    frames = recording.frames_only()
    opening = list(itertools.islice(frames, 10))
    if not opening:
        raise InputError(f"{source} has no readable frame: {'; '.join(recording.notices)}")
    step_s = float(np.median(np.diff([frame.time_s for frame in opening]))) if opening[1:] else 0
    originals, inputs = itertools.tee(itertools.chain(opening, frames))
    network = load_network(SHIPPED, "basicvsr", threads)

    with progress_bar("Enhancing", recording.frames) as advance:

        def results() -> Iterator[tuple[float, np.ndarray]]:
            images = enhancing.enhance(network, (frame.pixels for frame in inputs), scale)
            for image, frame in zip(images, originals, strict=True):
                advance()
                # Kelvin is stored as hundredths, since neither PNG nor video holds floats.
                dtype, gain = (
                    (np.uint16, 100)
                    if frame.pixels.dtype.kind == "f"
                    else (frame.pixels.dtype.type, 1)
                )
                counts = np.clip(np.rint(gain * image), 0, np.iinfo(dtype).max).astype(dtype)
                yield frame.time_s - opening[0].time_s, counts

        if out.suffix:
            write_video(out, results(), 1 / step_s if step_s >= 0.001 else 30)
        else:
            write_pngs(out, (image for _, image in results()))
    for notice in recording.notices:
        echo(f"note: {notice}")
    echo(f"Wrote {out}")
