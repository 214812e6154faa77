import json
import math

import pytest

from gasleak_ros.calibrate.manifest import read_manifest
from gasleak_ros.errors import InputError
from gasleak_ros.recordings.video_writer import write_video
from gasleak_ros.settings import Settings
from support import analyze, assert_refused, frames, gasleak

RATES_LPM = (0, 2.5, 7.5, 20)


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    """8-bit video of one rig: two takes of each rate to train on, and a third to test."""
    folder, rows = tmp_path_factory.mktemp("rig"), {"train": [], "test": []}
    for take in range(3):
        for rate in RATES_LPM:
            shots = frames(4, bits=8, lossy_chance=0, exact_lpm=(rate,), take=1 + take)
            write_video(folder / f"{take}-{rate}.mkv", enumerate_times(shots), 30)
            rows["test" if take == 2 else "train"].append(f"{take}-{rate}.mkv,{rate}\n")
    for name, lines in rows.items():
        (folder / f"{name}.csv").write_text("recording,rate_lpm\n" + "".join(lines))
    done = gasleak("train", folder / "train.csv", "--out", folder / "model")
    assert done.returncode == 0, done.stderr
    return folder


def enumerate_times(shots):
    return [(n / 30, frame.pixels) for n, frame in enumerate(shots)]


def test_a_site_model_grades_8_bit_video_of_other_takes(releases, tmp_path):
    assert "Held out: whole recordings" in (releases / "model" / "card.txt").read_text()
    done = gasleak(
        "evaluate", releases / "test.csv", "--out", tmp_path, "--model", releases / "model"
    )
    assert done.returncode == 0, done.stderr
    rows = json.loads((tmp_path / "metrics.json").read_text())["rows"]
    assert [row["detected"] for row in rows] == [False, True, True, True]
    assert [row["rate_lpm"] for row in rows[1:]] == pytest.approx(RATES_LPM[1:], rel=0.25)
    assert (tmp_path / "rates.png").exists()


def test_a_site_model_does_not_guess_on_other_input(releases, bag, tmp_path):
    (leak,) = analyze(bag, tmp_path, "--model", releases / "model")["leaks"]
    assert leak["level"] is None
    assert "trained on 320x256 uint8" in leak["ungraded_because"]


def test_a_model_is_never_overwritten(releases):
    done = gasleak("train", releases / "train.csv", "--out", releases / "model")
    assert_refused(done, "never overwritten")


def manifest(tmp_path, text):
    (tmp_path / "a b.mkv").touch()
    (tmp_path / "m.csv").write_bytes(text.encode())
    return read_manifest(tmp_path / "m.csv", Settings())


@pytest.mark.parametrize(
    "text",
    [
        "recording,rate_lpm\na b.mkv,2.5\n",
        "\ufeffRecording;Rate (g/h)\r\na b.mkv;100,0\r\n;\r\n",
        'Releases, March\n\n RATE_LPM\trecording\tnotes\n"2.5"\t a b.mkv \tcalm\n',
        'sep=,\nrecording,rate_lpm,end_s,\n"./a b.mkv","2,5",,\n',
    ],
)
def test_manifests_as_spreadsheets_save_them(tmp_path, text):
    (release,) = manifest(tmp_path, text)
    assert (release.recording, release.rate_lpm, release.end_s) == (
        tmp_path / "a b.mkv",
        2.5,
        math.inf,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('recording,rate_g_h\na b.mkv,"1,200"', "line 2: rate_g_h is '1,200', which could be"),
        ("recording,rate_lpm\na b.mkv,2,5", "line 2 has more cells"),
        ("recording,rate_lpm\na b.mkv,", "line 2 needs a rate"),
        ("recording,rate_lpm\ngone.mkv,1", "gone.mkv does not exist"),
        ("recording,rate_lpm,rang_m\na b.mkv,1,2", "did you mean 'range_m'"),
        ("recording,rate_lpm,range_m\na b.mkv,1,-2", "line 2: setting 'range_m'"),
        ("file,rate_lpm\na b.mkv,1", "no column called 'recording'"),
    ],
)
def test_doubtful_manifests_are_refused_with_the_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        manifest(tmp_path, text)
