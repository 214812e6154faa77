from gasleak_ros.register.book import LeakBook
from gasleak_ros.register.leak import State
from support import leak


def test_a_hole_seen_again_keeps_its_id_and_its_neighbour_gets_another():
    book = LeakBook()
    book.enter("first", leak(xyz=(1, 2, 1), time_s=1), 1)
    book.close_all_but([])
    (neighbour,) = book.enter("second", leak(xyz=(1.5, 2, 1), time_s=20), 1)
    (again,) = book.enter("third", leak(xyz=(1.05, 2, 1), rate_lpm=None, time_s=30), 1)
    assert (neighbour.id, again.id) == ("L-0002", "L-0001")
    assert again.seen_s == ((1, 1), (30, 30))
    assert (again.grade.rate_lpm, again.confirmed_s) == (5, 1)


def test_a_twin_is_withdrawn_once_its_position_gives_it_away():
    book = LeakBook()
    book.enter("first", leak(), 1)
    book.close_all_but([])
    book.enter("second", leak(xyz=None, time_s=9, state=State.SUSPECTED), 1)
    changed = book.enter("second", leak(time_s=9.5, state=State.SUSPECTED), 1)
    assert [(one.id, one.state) for one in changed] == [
        ("L-0002", State.WITHDRAWN),
        ("L-0001", State.CONFIRMED),
    ]


def test_only_suspicions_are_withdrawn_when_tracks_end():
    book = LeakBook()
    book.enter("sure", leak(), 1)
    book.enter("unsure", leak(xyz=(9, 9, 9), state=State.SUSPECTED), 1)
    assert [one.id for one in book.close_all_but([])] == ["L-0002"]
    assert [one.id for one in book.leaks] == ["L-0001"]


def test_a_suspicion_that_was_lost_from_sight_is_undecided_until_its_hole_is_confirmed():
    book = LeakBook()
    book.enter("lost", leak(state=State.SUSPECTED), 1)
    book.enter("refuted", leak(xyz=(9, 9, 9), state=State.SUSPECTED), 1)
    book.close_all_but([], unrefuted=lambda track: track == "lost")
    assert [one.id for one in book.undecided] == ["L-0001"]
    book.enter("on the way back", leak(time_s=60), 1)
    assert book.undecided == []
