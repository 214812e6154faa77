"""Encodes a leak's stills and clip."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from gasleak_ros.camera.tones import to_8_bits, viewing_limits
from gasleak_ros.grade.enhancer import Enhancer
from gasleak_ros.networks import Network
from gasleak_ros.register.footage import CLIP_FPS, Moment
from gasleak_ros.register.leak import Leak
from gasleak_ros.report.drawing import draw_enhanced, draw_still, label
from gasleak_ros.store.evidence import CLIP, CROP, STILL

FULL_SCALE_NOISES = 60.0


def stills(leak: Leak) -> dict[str, bytes]:
    if leak.picture is None:
        return {}
    images = {
        STILL: draw_still(leak.picture, label(leak.id, leak.grade.level if leak.grade else 0))
    }
    if leak.picture.enhanced is not None:
        images[CROP] = draw_enhanced(leak.picture.enhanced)
    quality = [cv2.IMWRITE_JPEG_QUALITY, 85]
    return {
        kind: cv2.imencode(".jpg", image, quality)[1].tobytes() for kind, image in images.items()
    }


def clip(moments: list[Moment], enhancer_network: Network) -> dict[str, bytes]:
    """The plain picture beside its flicker, background subtracted and super-resolved."""
    from gasleak_ros.recordings.video_writer import write_video  # FFmpeg is slow to load

    moments = [one for one in moments if one.scene.shape == moments[-1].scene.shape]
    enhancer = Enhancer(enhancer_network, moments[-1].flicker.shape)

    def frames() -> Iterator[tuple[float, np.ndarray]]:
        limits = np.array(viewing_limits(moments[0].scene))
        for moment in moments:
            limits += 0.2 * (viewing_limits(moment.scene) - limits)
            noise = float(np.median(np.abs(moment.flicker[::4, ::4]))) + 1e-3 * np.ptp(limits) / 8
            flicker = np.arcsinh(enhancer.update(moment.flicker) / np.float32(3 * noise))
            full = float(np.arcsinh(FULL_SCALE_NOISES / 3))
            pair = (
                to_8_bits(moment.scene, tuple(limits.tolist())),
                to_8_bits(flicker, (-full, full)),
            )
            yield moment.time_s - moments[0].time_s, np.hstack(pair)

    with TemporaryDirectory() as folder:
        write_video(Path(folder, CLIP), frames(), 4 * CLIP_FPS)
        return {CLIP: Path(folder, CLIP).read_bytes()}
