"""Loads the ONNX networks of a model folder."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime

from gasleak_ros.errors import InputError

SHIPPED = Path(__file__).with_name("weights")

Network = Callable[..., list[np.ndarray]]


def load_network(folder: Path, name: str, threads: int = 1) -> Network:
    """A function from the network's inputs, in order, to its outputs."""
    path = folder / f"{name}.onnx"
    if not path.is_file():
        raise InputError(f"the model folder {folder} has no {path.name}")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base class.
        raise InputError(f"{path} is damaged or is not an ONNX model") from error
    names = [argument.name for argument in session.get_inputs()]
    return lambda *inputs: session.run(None, dict(zip(names, inputs, strict=True)))


@dataclass(frozen=True)
class Networks:
    finder: Network
    finder_moving: Network
    enhancer: Network
    crnn_frame: Network
    crnn_window: Network

    @classmethod
    def load(cls, folder: Path = SHIPPED, threads: int = 1) -> "Networks":
        return cls(*(load_network(folder, name, threads) for name in cls.__annotations__))
