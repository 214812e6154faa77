"""Opens a recording of any kind."""

from pathlib import Path

from gasleak_ros.errors import InputError
from gasleak_ros.recordings.recording import Recording

FPS_LIMITS = (0.1, 1000)
BAG_SUFFIXES = (".mcap", ".db3", ".bag", ".mcap.zstd", ".db3.zstd")


def open_recording(path: Path, fps: float | None = None, topic: str | None = None) -> Recording:
    """`fps` applies to videos and folders, and `topic` to bags."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if fps is not None and not FPS_LIMITS[0] <= fps <= FPS_LIMITS[1]:
        raise InputError(f"--fps is {fps:g}; it must be from {FPS_LIMITS[0]} to {FPS_LIMITS[1]}")
    if path.name == "metadata.yaml":
        path = path.parent
    files = [file for file in path.iterdir() if file.is_file()] if path.is_dir() else [path]
    files = [file for file in files if file == path or not file.name.startswith(".")]

    # Each reader is imported when needed, as their libraries are slow to load.
    if parts := [file for file in files if file.name.lower().endswith(BAG_SUFFIXES)]:
        from gasleak_ros.recordings.bag import open_bag

        if fps is not None:
            raise InputError("--fps does not apply to a bag, whose images have stamps")
        return open_bag(path, parts, topic)
    if topic is not None:
        raise InputError(f"--topic applies only to bags, and {path} is not one")
    if path.is_dir():
        from gasleak_ros.recordings.folder import open_folder

        return open_folder(path, files, fps)
    from gasleak_ros.recordings.video import open_video

    return open_video(path, fps)
