"""Writes a torch module as one ONNX file."""

from pathlib import Path
from typing import Any

import onnx
import torch
from torch import nn


def export(
    module: nn.Module, example: tuple[torch.Tensor, ...], path: Path, any_size: bool = False
) -> None:
    """With `any_size`, the inputs' last two axes may differ from the example's."""
    free = dict.fromkeys((2, 3), torch.export.Dim.AUTO)
    shapes = tuple(free for _ in example) if any_size else None
    program: Any = torch.onnx.export(
        module.eval(), example, dynamic_shapes=shapes, opset_version=18, verbose=False
    )
    model = program.model_proto
    graph = model.graph
    # The exporter notes the source path of every operation; a shipped file should not.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        part.ClearField("metadata_props")
    model.ir_version = 8  # the oldest that holds opset 18, for robots' older runtimes
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)
