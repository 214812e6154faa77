import numpy as np

from gasleak_ros.detect.finder import Findings, Sighting
from gasleak_ros.detect.support import MOVING, STANDING
from gasleak_ros.detect.tracker import Tracker
from gasleak_ros.settings import Settings


def look(tracker, *sources, one_plume=False, standing=True, gas_score=None, at_rim=False):
    sightings = [
        Sighting(np.array(cell, float), 1.0, score, gas_score or score, np.zeros(4), at_rim=at_rim)
        for cell, score in sources
    ]
    plumes = np.full((32, 40), int(one_plume))
    looks = STANDING if standing else MOVING
    tracker.update(Findings(sightings, plumes, np.eye(3), plumes), looks, lambda _cell: False)
    return [track.confirmed for track in tracker.tracks]


def test_one_glimpse_is_no_suspicion_and_two_are_one_that_is_withdrawn():
    tracker = Tracker(Settings())
    for suspected in (False, True):
        assert look(tracker, ((50, 50), 0.999)) == [False]
        assert tracker.tracks[0].suspected == suspected
    assert [look(tracker) for _ in range(5)][-1] == []


def test_a_confirmed_leak_outlasts_being_hidden():
    tracker = Tracker(Settings())
    assert [look(tracker, ((50, 50), 0.99)) for _ in range(5)][-1] == [True]
    assert [look(tracker) for _ in range(100)][-1] == [True]
    assert look(tracker, ((53, 48), 0.3)) == [True]
    assert tracker.tracks[0].in_view


def test_a_second_source_in_the_same_plume_must_be_surer():
    def after_a_while(score, one_plume):
        tracker = Tracker(Settings())
        for _ in range(40):
            states = look(tracker, ((30, 50), 0.999), ((90, 50), score), one_plume=one_plume)
        return sum(states)

    assert after_a_while(0.94, one_plume=False) == 2
    assert after_a_while(0.94, one_plume=True) == 1
    assert after_a_while(0.995, one_plume=True) == 2


def test_while_driving_plain_gas_makes_up_for_a_vague_source_and_nothing_else_does():
    def confirmed(score, gas_score, standing):
        tracker = Tracker(Settings())
        for _ in range(8):
            states = look(tracker, ((50, 50), score), standing=standing, gas_score=gas_score)
        return any(states)

    assert confirmed(0.3, 0.95, standing=False)
    assert not confirmed(0.3, 0.95, standing=True)
    assert not confirmed(0.9, 0.5, standing=False)


def test_two_close_holes_seen_together_stay_two_while_driving():
    tracker = Tracker(Settings())
    for _ in range(8):
        states = look(tracker, ((50, 50), 0.999), ((70, 50), 0.999), standing=False)
    assert states == [True, True]


def test_at_the_rim_of_a_still_view_only_a_plain_plume_is_confirmed():
    def confirmed(score, at_rim):
        tracker = Tracker(Settings())
        return any(any(look(tracker, ((9, 50), score), at_rim=at_rim)) for _ in range(20))

    assert confirmed(0.9, at_rim=False)
    assert not confirmed(0.9, at_rim=True)
    assert confirmed(0.99, at_rim=True)
