"""Cleans and enlarges whole recordings with BasicVSR++, a few frames and one tile at a time."""

import itertools
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from gasleak_ros.errors import InputError
from gasleak_ros.networks import Network

SCALES = (2, 4)
CHUNK_FRAMES = 6
# A chunk's first and last frames have neighbours on one side only, so chunks overlap.
SHARED_FRAMES = 1
TILE_PX = 160
HALO_PX = 10
SMOOTH_PX = 3.0


def split_detail(frames: np.ndarray, scale: int) -> tuple[np.ndarray, np.ndarray]:
    """Fine detail, and the rest already enlarged.

    Only the detail goes through the network, so it cannot add or remove a plume's bulk.
    """
    smooth = np.array([cv2.GaussianBlur(frame, (0, 0), SMOOTH_PX) for frame in frames])
    enlarged = [
        cv2.resize(one, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR) for one in smooth
    ]
    return frames - smooth, np.array(enlarged)


def flows_between(detail: np.ndarray) -> np.ndarray:
    """Optical flow (time, 4, height, width): x and y to the previous frame, then to the next."""
    grey = np.clip(128 + 40 * np.arcsinh(detail / (detail.std() + 1e-9)), 0, 255).astype(np.uint8)
    estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    estimator.setFinestScale(0)
    flows = np.zeros((*detail.shape, 4), np.float32)
    for index, (one, other) in enumerate(itertools.pairwise(grey)):
        flows[index + 1, ..., :2] = estimator.calc(other, one, None)  # type: ignore[call-overload]
        flows[index, ..., 2:] = estimator.calc(one, other, None)  # type: ignore[call-overload]
    return flows.transpose(0, 3, 1, 2)


def enhance(network: Network, images: Iterable[np.ndarray], scale: int) -> Iterator[np.ndarray]:
    """One float32 image out, in the same units, for each image in."""
    if scale not in SCALES:
        raise InputError(f"--scale is {scale}; it must be 2 or 4")
    chunk: list[np.ndarray] = []
    done = 0
    for image in images:
        if chunk and image.shape != chunk[0].shape:
            raise InputError("the images change size part of the way through")
        chunk.append(image)
        if len(chunk) == CHUNK_FRAMES:
            yield from _enhance_chunk(network, chunk, scale)[done:-SHARED_FRAMES]
            chunk, done = chunk[-2 * SHARED_FRAMES :], SHARED_FRAMES
    if chunk:
        # Played backwards to fill up, as repeats would pass their noise off as detail.
        there_and_back = itertools.cycle(chunk + chunk[-2:0:-1])
        filled = list(itertools.islice(there_and_back, CHUNK_FRAMES))
        yield from _enhance_chunk(network, filled, scale)[done : len(chunk)]


def _enhance_chunk(network: Network, chunk: list[np.ndarray], scale: int) -> np.ndarray:
    detail, enlarged = split_detail(np.array(chunk, np.float32), scale)
    flows = flows_between(detail)
    for rows, columns in itertools.product(*map(_tiles, detail.shape[1:])):
        tile = detail[:, None, rows[0], columns[0]]
        unit = float(tile.std()) + 1e-9
        sharp = network(tile / unit, np.ascontiguousarray(flows[..., rows[0], columns[0]]))
        (into_y, from_y), (into_x, from_x) = (_kept(*span, scale) for span in (rows, columns))
        enlarged[:, into_y, into_x] += unit * sharp[1 + SCALES.index(scale)][:, 0, from_y, from_x]
    return enlarged


def _tiles(length: int) -> list[tuple[slice, slice]]:
    """Each tile with its halo, and without."""
    edges = np.linspace(0, length, -(-length // TILE_PX) + 1).astype(int).tolist()
    return [
        (slice(max(start - HALO_PX, 0), end + HALO_PX), slice(start, end))
        for start, end in itertools.pairwise(edges)
    ]


def _kept(padded: slice, own: slice, scale: int) -> tuple[slice, slice]:
    """A tile's own part, in the whole enlarged image and in the enlarged tile."""
    start, end = scale * own.start, scale * own.stop
    return slice(start, end), slice(start - scale * padded.start, end - scale * padded.start)
