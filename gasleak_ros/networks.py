"""Loads the ONNX networks of a model folder."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime

from gasleak_ros.errors import InputError

SHIPPED = Path(__file__).with_name("weights")

# The lengths that each input's second axis may have, to tell one network from another.
INPUTS = {
    "finder": [[12]],
    "finder_moving": [[12]],
    "enhancer": [[1, 12, 12]],
    "crnn_frame": [[2]],
    "crnn_window": [[10, 27], [10, 15]],  # site models from 0.1 read the first 15 channels
    "basicvsr": [[1, 4]],
}
# A site model's last layer only means something on top of the networks that it was fitted on.
GRADING = ("enhancer", "crnn_frame", "crnn_window")
GPU_PROVIDERS = ("CUDAExecutionProvider", "ROCMExecutionProvider", "MIGraphXExecutionProvider")

Network = Callable[..., list[np.ndarray]]


def load_network(folder: Path, name: str, threads: int = 1, gpu: bool = False) -> Network:
    """A function from the network's inputs, in order, to its outputs."""
    path = folder / f"{name}.onnx"
    if not path.is_file():
        raise InputError(f"the model folder {folder} has no {path.name}")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.enable_cpu_mem_arena = False  # each network would keep megabytes that it seldom needs
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    available = onnxruntime.get_available_providers()
    providers = [
        *(one for one in GPU_PROVIDERS if gpu and one in available),
        "CPUExecutionProvider",
    ]
    try:
        session = onnxruntime.InferenceSession(path.read_bytes(), options, providers)
    except Exception as error:  # ONNX Runtime's errors share no narrower base class.
        raise InputError(f"{path} is damaged or is not an ONNX model") from error
    if gpu and session.get_providers()[0] not in GPU_PROVIDERS:
        raise InputError("gpu is set, but ONNX Runtime has no working GPU; install onnxruntime-gpu")
    sizes = {one.name: one.shape[1] for one in session.get_inputs() if len(one.shape) > 1}
    if list(sizes.values()) not in INPUTS[name]:
        raise InputError(f"{path} is not this release's '{name}' network")

    def run(*inputs: np.ndarray) -> list[np.ndarray]:
        named = zip(sizes, inputs, strict=True)
        return session.run(None, {key: array[:, : sizes[key]] for key, array in named})

    return run


@dataclass(frozen=True)
class Networks:
    finder: Network
    finder_moving: Network
    enhancer: Network
    crnn_frame: Network
    crnn_window: Network

    @classmethod
    def load(
        cls, folder: Path = SHIPPED, threads: int = 1, gpu: bool = False, grading_only: bool = False
    ) -> "Networks":
        """With `grading_only`, the finders are the shipped ones."""
        folders = {
            name: SHIPPED if grading_only and name not in GRADING else folder
            for name in cls.__annotations__
        }
        return cls(*(load_network(one, name, threads, gpu) for name, one in folders.items()))
