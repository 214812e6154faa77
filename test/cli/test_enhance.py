import cv2
import numpy as np
import pytest

from gasleak_ros.enhance import enhance
from gasleak_ros.grade.enhancer import Enhancer
from gasleak_ros.networks import SHIPPED, load_network
from gasleak_ros.recordings.opener import open_recording
from gasleak_ros.recordings.video_writer import write_pngs
from support import frames, gasleak

NETWORK = load_network(SHIPPED, "basicvsr")


def drifting_plume(count):
    down, across = np.indices((48, 64))
    return np.array(
        [30 * np.exp(-((across - 25 - n) ** 2 + (down - 24) ** 2) / 32) for n in range(count)], "f4"
    )


def noisy(clip):
    return clip + np.random.default_rng(0).normal(0, 3, clip.shape).astype("f4")


@pytest.mark.parametrize("count", [1, 5, 6, 7, 10, 11])
def test_every_frame_comes_out_once_and_in_order(count):
    images = [np.full((32, 40), 10.0 * n) for n in range(count)]
    assert [image.mean() for image in enhance(NETWORK, images, 2)] == pytest.approx(
        10.0 * np.arange(count), abs=0.01
    )


def causal(clip):
    enhancer = Enhancer(load_network(SHIPPED, "enhancer"), clip.shape[1:])
    return [enhancer.update(image) for image in clip]


@pytest.mark.parametrize("method", [causal, lambda clip: enhance(NETWORK, clip, 2)])
def test_a_plume_s_sum_is_kept_and_none_is_painted(method):
    plume = noisy(drifting_plume(10))
    box = np.array(list(method(plume)))[:, 24:72, 26:94]
    assert box.sum() / 4 == pytest.approx(plume[:, 12:36, 13:47].sum(), rel=0.05)
    empty = np.array(list(method(noisy(0 * plume))))
    assert empty.std() < 1.5
    assert max(np.abs(cv2.GaussianBlur(image, (0, 0), 4))[8:-8, 8:-8].max() for image in empty) < 2


@pytest.mark.parametrize(("name", "scale"), [("pngs", 4), ("video.mkv", 2)])
def test_the_command_keeps_16_bits(tmp_path, name, scale):
    images = [frame.pixels[:50, :170] for frame in frames()[:7]]
    write_pngs(tmp_path / "in", images)
    done = gasleak("enhance", tmp_path / "in", "--out", tmp_path / name, "--scale", scale)
    assert done.returncode == 0, done.stderr
    out = np.array([frame.pixels for frame in open_recording(tmp_path / name).frames_only()])
    assert (out.shape, out.dtype) == ((7, 50 * scale, 170 * scale), np.uint16)
    assert out.mean() == pytest.approx(np.mean(images), abs=1)
