"""A site model as release 0.1 wrote it must go on grading as it did."""

import json
import math
import shutil

import pytest
import torch

from gasleak_ros.networks import SHIPPED
from gasleak_ros.training.export import export
from support import frames, run

FORMAT_1 = {
    "format": 1,
    "input": {
        "size": [320, 256],
        "pixel_type": "uint16",
        "fps": 30.0,
        "camera": None,
        "geometry": "none",
    },
    "rates_lpm": [2.5, 15.0],
    "anywhere": {"weights": [1.0] + [0.0] * 493, "intercept": math.log(3), "log_sigma": 0.1},
    "on_the_rig": None,
}


class FifteenChannels(torch.nn.Module):
    """Says 2 L/min, if channel 13 still holds the frame period against that of 30 Hz."""

    def forward(self, embeddings, context):
        log_rate = math.log(2) + context[:, 13].mean((1, 2)) + 0 * embeddings.sum()
        return log_rate.repeat(1, 2), log_rate.repeat(1, 128), context


def test_format_1_grades_with_its_own_crnn_and_detects_with_the_shipped_finders(tmp_path):
    (tmp_path / "site.json").write_text(json.dumps(FORMAT_1))
    for name in ("enhancer", "crnn_frame"):
        shutil.copy(SHIPPED / f"{name}.onnx", tmp_path)
    (tmp_path / "finder.onnx").write_text("an outdated copy, which is not read")
    example = torch.zeros(1, 10, 64), torch.zeros(1, 15, 48, 48)
    export(FifteenChannels(), example, tmp_path / "crnn_window.onnx")
    (leak,) = run(frames(), model=str(tmp_path)).confirmed
    assert leak.grade.rate_lpm == pytest.approx(2 * 3, rel=0.01)
