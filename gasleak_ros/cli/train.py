"""gasleak train"""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

from gasleak_ros.cli import options
from gasleak_ros.cli.progress import progress_bar
from gasleak_ros.errors import InputError


def train(
    manifest: options.Manifest,
    out: Annotated[Path, Option(help="The model folder to create.")],
    camera: options.Camera = None,
    hfov: options.Hfov = None,
    topic: options.Topic = None,
    config: options.Config = None,
) -> None:
    """Adapt grading to your camera, from a few metered releases."""
    from gasleak_ros.calibrate.manifest import read_manifest
    from gasleak_ros.calibrate.train import train_site
    from gasleak_ros.report.files import check_writable

    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} already exists; a model is never overwritten")
    check_writable(out)
    settings = options.settings_from(config, camera=camera, hfov_deg=hfov, model="")
    releases = read_manifest(manifest, settings)
    with progress_bar("Training", len(releases)) as advance:
        card = train_site(releases, out, topic, advance)
    echo(f"{card}Wrote {out}")
