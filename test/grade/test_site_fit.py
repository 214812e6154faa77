import math

import numpy as np
import pytest

from gasleak_ros.calibrate.fit import fit_site
from gasleak_ros.calibrate.gather import Take
from gasleak_ros.grade.site import InputKind
from gasleak_ros.grade.summary import FEATURES, SCENE

KIND = InputKind(
    size=(640, 512), pixel_type="uint16", fps=30, camera="a65", geometry="range and lens"
)


@pytest.mark.parametrize(("too_low_by", "elsewhere_lpm"), [(1, 10), (1.44, 12), (10, 74.08)])
def test_one_view_corrects_the_crnn_in_full_there_and_in_part_elsewhere(too_low_by, elsewhere_lpm):
    rng = np.random.default_rng(0)
    view, other_view = rng.normal(0, 1, (2, FEATURES))

    def window(said_lpm, scene):
        features = rng.normal(0, 0.01, FEATURES)
        features[0] = math.log(said_lpm)
        features[SCENE] += scene[SCENE]
        return features

    def take(rate_lpm):
        windows = np.array([window(rate_lpm / too_low_by, view) for _ in range(30)])
        return Take(rate_lpm, KIND, windows, np.ones(30), np.arange(30) // 10)

    model = fit_site([take(rate) for rate in (2.5, 7.5, 15) * 2], list(range(6))).model
    there, elsewhere = window(10 / too_low_by, view), window(10, other_view)
    said = [math.exp(model.head_for(one).log_rate(one)) for one in (there, elsewhere)]
    assert said == pytest.approx([10, elsewhere_lpm], rel=0.05)
