"""Options that several commands share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from gasleak_ros.settings import Settings

CORES = min(os.cpu_count() or 1, 4)

Input = Annotated[Path, Argument(metavar="INPUT", help="A bag, video or folder of images.")]
Manifest = Annotated[
    Path, Argument(metavar="MANIFEST", help="A CSV of recordings and their rates.")
]
Range = Annotated[float | None, Option("--range", help="Metres to the leak.")]
AirTemp = Annotated[float | None, Option(help="Air temperature in °C.")]
Hfov = Annotated[float | None, Option(help="Horizontal field of view in degrees.")]
Fps = Annotated[float | None, Option(help="The true frame rate of a video or folder.")]
Topic = Annotated[str | None, Option(help="The thermal image topic of a bag.")]
Camera = Annotated[str | None, Option(help="A camera profile, such as lwir-filtered.")]
Config = Annotated[Path | None, Option(help="The nodes' YAML file. Options override it.")]
Model = Annotated[str | None, Option(help="A model folder, as `gasleak train` writes.")]


def settings_from(config: Path | None, **options: Any) -> "Settings":
    from gasleak_ros.settings import make_settings, read_config

    given = {name: value for name, value in options.items() if value is not None}
    return make_settings((read_config(config) if config else {}) | given)
