"""Simulated examples on disk, made in parallel and kept so that training can resume."""

import multiprocessing
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np

CLIPS_PER_SHARD = 100
# Features lie within +-4, and a byte each keeps a whole data set in the page cache.
STEPS_PER_UNIT = 31.0

Example = dict[str, np.ndarray]


def to_bytes(values: np.ndarray) -> np.ndarray:
    return np.rint(np.clip(values, -4, 4) * STEPS_PER_UNIT).astype(np.int8)


class Examples:
    """All that `simulate(seed)` yields for `clips` seeds from `first_seed` on."""

    def __init__(
        self,
        folder: Path,
        simulate: Callable[[int], Iterable[Example]],
        first_seed: int,
        clips: int,
        workers: int,
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        seeds = range(first_seed, first_seed + clips)
        shards = [seeds[i : i + CLIPS_PER_SHARD] for i in range(0, clips, CLIPS_PER_SHARD)]
        with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
            paths = list(pool.map(partial(_write_shard, folder, simulate), shards))
        self._shards = [np.load(path, mmap_mode="r") for path in paths]
        self._index = [(s, i) for s, shard in enumerate(self._shards) for i in range(len(shard))]

    def __len__(self) -> int:
        return len(self._index)

    def take(self, rows: Iterable[int]) -> np.ndarray:
        """A structured array with one field per key of the examples."""
        return np.concatenate(
            [self._shards[s][i : i + 1] for s, i in (self._index[row] for row in rows)]
        )

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return self.take(rng.integers(len(self), size=count))


def _write_shard(folder: Path, simulate: Callable[[int], Iterable[Example]], seeds: range) -> Path:
    path = folder / f"{seeds.start}-{seeds.stop}.npy"
    if not path.exists():
        cv2.setNumThreads(1)
        examples = [example for seed in seeds for example in simulate(seed)]
        layout = [(name, value.dtype, value.shape) for name, value in examples[0].items()]
        partial_path = path.with_suffix(".part.npy")
        np.save(partial_path, np.array([tuple(e.values()) for e in examples], layout))
        partial_path.replace(path)
        print(f"{folder.name}: simulated seeds {seeds.start} to {seeds.stop - 1}", flush=True)
    return path
