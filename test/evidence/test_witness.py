import io

import av
import numpy as np
import pytest

from gasleak_ros.patrol import Patrol
from gasleak_ros.settings import Settings
from gasleak_ros.store import evidence
from support import observations, true_leak


@pytest.fixture(scope="module")
def clip():
    """The time of confirmation, and the clip's frames with their times."""
    patrol = Patrol(Settings(), None, "test")
    for observation in observations(5):
        patrol.feed(observation)
    patrol.finish()
    (leak,) = patrol.leaks.values()
    data = evidence.fetch(patrol.keeper.register, leak.id, 1)[evidence.CLIP]
    with av.open(io.BytesIO(data)) as video:
        shots = [(one.time, one.to_ndarray(format="gray")) for one in video.decode(video=0)]
    return leak.confirmed_s, shots


def test_the_clip_starts_before_the_confirmation_and_then_boxes_the_source(clip):
    confirmed_s, shots = clip
    assert shots[-1][0] > 4.5

    def box_middle(image):
        """The top and bottom are the rows with 96 white pixels in the flicker panel."""
        white = image[:, 320:] > 235
        rows = np.flatnonzero(white.sum(1) > 85)
        return (np.flatnonzero(white[rows[0]]).mean(), rows.mean()) if len(rows) == 2 else None

    assert box_middle(shots[2][1]) is None
    boxed = [box_middle(image) for time_s, image in shots if time_s > confirmed_s + 0.2]
    hole = true_leak(5)["seen_t_u_v_range"][-1][1:3]
    assert boxed == [pytest.approx(hole, abs=20)] * len(boxed)


def test_the_clip_shows_flicker_where_the_plain_picture_shows_next_to_none(clip):
    x, y = np.rint(true_leak(5)["seen_t_u_v_range"][-1][1:3]).astype(int)
    change = np.std([image[y - 20 : y + 20] for _, image in clip[1][10:]], axis=0)
    plain, subtracted = (np.quantile(change[:, at - 20 : at + 20], 0.9) for at in (x, x + 320))
    assert subtracted > max(20, 3 * plain)
