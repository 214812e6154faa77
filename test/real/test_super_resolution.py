import numpy as np

from gasleak_ros.training.papers.sharpness import gain_db, restored

CLIPS = (
    "no-gas/fieldscale_driving_16bit",
    "no-gas/ltir_birds",
    "no-gas/gasvid_1240_class0",
    "gas/iod_001_hillside",
)


def test_real_frames_gain_2_db_over_bicubic(shared_data):
    gains_db = [gain_db(restored(next((shared_data / name).glob("video.*")))) for name in CLIPS]
    assert np.mean(gains_db) >= 2
