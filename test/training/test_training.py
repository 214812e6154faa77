import numpy as np
import pytest
import torch

from gasleak_ros.grade.enhancer import Enhancer
from gasleak_ros.networks import SHIPPED, Networks, load_network
from gasleak_ros.training.__main__ import main
from gasleak_ros.training.enhancer import CausalStep, VideoEnhancer, warp
from gasleak_ros.training.export import export
from gasleak_ros.training.loop import fit
from gasleak_ros.training.papers.backgrounds import BACKGROUNDS, moving_average
from gasleak_ros.training.papers.farneback import SPEEDS_PX, Thresholds
from gasleak_ros.training.papers.grading import augment
from support import frames, run


def test_the_training_command_writes_a_folder_that_the_pipeline_runs(tmp_path):
    names = ["finder", "enhancer", "crnn", "finder_moving"]
    main(tmp_path / "model", tmp_path / "work", names, effort=0.0004, threads=1, seed=0)
    assert Networks.load(tmp_path / "model")
    assert run(frames()[:15], model=str(tmp_path / "model")).frames_used == 15


def test_training_resumes_where_it_stopped(tmp_path):
    def train(name, fail_at=None):
        torch.manual_seed(0)
        model, calls = torch.nn.Linear(1, 1), iter(range(10**6))

        def loss(rng):
            if next(calls) == fail_at:
                raise KeyboardInterrupt
            return (model(torch.tensor([rng.random()])).float() - 3).square().sum()

        fit(model, loss, 600, tmp_path / name, seed=0)
        return model.weight.item()

    with pytest.raises(KeyboardInterrupt):
        train("interrupted.pt", fail_at=550)
    assert train("interrupted.pt", fail_at=101) == train("whole.pt")


def test_the_live_enhancer_is_the_sequence_model_run_frame_by_frame(tmp_path):
    model, clip = VideoEnhancer.causal().eval(), torch.randn(4, 1, 16, 20)
    example = tuple(torch.zeros(1, channels, 8, 12) for channels in (1, model.width, model.width))
    export(CausalStep(model), example, tmp_path / "enhancer.onnx", any_size=True)
    enhancer = Enhancer(load_network(tmp_path, "enhancer"), (16, 20))
    live = [enhancer.update(frame[0].numpy()) for frame in clip]
    whole = model(clip, torch.zeros(4, 4, 1, 1))[1].detach()[:, 0]
    np.testing.assert_allclose(live, whole, atol=1e-4)


def test_warp_samples_at_each_pixel_plus_its_flow():
    image, flow = (
        torch.randn(1, 1, 6, 8),
        torch.tensor([2.0, 1]).view(1, 2, 1, 1).expand(1, 2, 6, 8),
    )
    torch.testing.assert_close(warp(image, flow)[..., :-1, :-2], image[..., 1:, 2:])


def test_shipped_weights_are_small_and_name_no_source_file():
    files = list(SHIPPED.glob("*.onnx"))
    assert 1e6 < sum(file.stat().st_size for file in files) < 15e6
    assert not any(
        b'.py"' in file.read_bytes() or b"site-packages" in file.read_bytes() for file in files
    )


def test_the_moving_average_trails_by_150_frames():
    ramp = np.arange(200, dtype=np.uint8).reshape(-1, 1, 1)
    assert moving_average(ramp, ramp)[[0, 100, 199], 0, 0] == pytest.approx([0, 50, 74.5], abs=0.5)


@pytest.mark.parametrize("name", [name for name in BACKGROUNDS if name != "none"])
def test_each_background_leaves_only_what_is_new(name):
    leak_free = np.full((60, 8, 8), 100, np.uint8)
    clip = leak_free.copy()
    clip[-1, 2, 3] = 160
    assert np.argwhere(BACKGROUNDS[name](clip, leak_free)[-1]).tolist() == [[2, 3]]


def test_farneback_thresholds_are_tuned_to_the_speed_that_separates():
    areas = np.random.default_rng(0).integers(0, 100, (40, len(SPEEDS_PX)))
    leaks = np.arange(40) % 2 == 0
    areas[:, 7] = 10 + 50 * leaks
    assert Thresholds.tuned(areas, leaks).leaks(areas).tolist() == leaks.tolist()


@pytest.mark.parametrize("seed", range(12))
def test_augmentation_treats_a_whole_window_alike(seed):
    frame = np.random.default_rng(0).integers(0, 255, (32, 40), np.uint8)
    assert augment(np.array([frame] * 5), np.random.default_rng(seed)).std(0).max() < 0.04
