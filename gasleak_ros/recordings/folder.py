"""Reads a folder of images in natural order."""

from collections.abc import Iterator
from pathlib import Path

from natsort import natsorted, ns

from gasleak_ros.camera.decode import decode_file
from gasleak_ros.camera.frame import Frame
from gasleak_ros.errors import InputError
from gasleak_ros.pipeline import Observation, Unreadable
from gasleak_ros.recordings.recording import Recording

IMAGE_SUFFIXES = (".png", ".tif", ".tiff", ".jpg", ".jpeg", ".pgm", ".bmp")
USUAL_FPS = 30.0


def open_folder(path: Path, files: list[Path], fps: float | None) -> Recording:
    images = [file for file in files if file.suffix.lower() in IMAGE_SUFFIXES]
    if not images:
        raise InputError(f"{path} holds no bag and no images ({', '.join(IMAGE_SUFFIXES)})")
    images = natsorted(images, key=lambda file: file.stem, alg=ns.IGNORECASE)
    notices = [] if fps else [f"images have no times: {USUAL_FPS:g} a second is assumed (--fps)"]
    return Recording(_frames(images, fps), len(images), notices)


def _frames(images: list[Path], fps: float | None) -> Iterator[Observation]:
    for index, image in enumerate(images):
        try:
            stamp_ns = round(index * 1e9 / (fps or USUAL_FPS))
            yield Frame(stamp_ns, decode_file(image.read_bytes()), timed=fps is not None)
        except (InputError, OSError) as error:
            yield Unreadable(f"{image.name}: {error}")
