import multiprocessing
import os
import random
import signal
import sqlite3
import time

import numpy as np
import pytest

from gasleak_ros.errors import InputError
from gasleak_ros.locate.pose import OPTICAL_IN_BODY, Pose
from gasleak_ros.locate.ranging import Sight
from gasleak_ros.patrol import Patrol
from gasleak_ros.register.leak import State
from gasleak_ros.register.route import Waypoint
from gasleak_ros.settings import Settings
from gasleak_ros.store import evidence
from gasleak_ros.store.register import DAY_NS, Register
from gasleak_ros.store.registrar import Registrar
from support import leak, observations

NOW_NS = time.time_ns()


@pytest.fixture
def register(tmp_path):
    return Register(tmp_path / "leaks.db")


def patrol(register, day, *leaks, **settings):
    registrar = Registrar(register, Settings(**settings), f"day {day}", NOW_NS + day * DAY_NS)
    return registrar, [registrar.enter(one, {})[-1] for one in leaks]


def states(register):
    return {row["id"]: row["state"] for row in register.leaks()}


def test_a_hole_keeps_its_id_only_within_one_map(register):
    patrol(register, 0, leak(), leak("b", (7, 7, 7), frame="odom"))
    assert patrol(register, 1, leak("x", (1.2, 2.1, 1)))[1][0].id == "L-0001"
    assert patrol(register, 2, leak("x", (7, 7, 7), frame="odom"))[1][0].id == "L-0003"
    assert patrol(register, 3, leak(), map_name="south")[1][0].id == "L-0004"


def test_a_leak_located_late_is_folded_into_the_known_one(register):
    patrol(register, 0, leak())
    registrar, (unlocated,) = patrol(register, 1, leak(xyz=None))
    changed = registrar.enter(leak(time_s=2), {})
    assert [(one.id, one.state) for one in changed] == [
        (unlocated.id, State.WITHDRAWN),
        ("L-0001", State.CONFIRMED),
    ]
    assert states(register) == {"L-0001": "open"}
    assert register.show("1")["sightings"] == 3


def test_a_repaired_leak_that_returns_is_raised_again(register):
    _, (first,) = patrol(register, 0, leak())
    register.act("l-1", "repaired")
    _, (again,) = patrol(register, 1, leak())
    assert again.review == "open"
    assert again.raised_ns > first.raised_ns


@pytest.mark.parametrize(
    ("day", "rate_lpm", "state"), [(5, 5.5, "dismissed"), (5, 10, "open"), (31, 5, "open")]
)
def test_a_dismissal_ends_with_growth_or_time(register, day, rate_lpm, state):
    patrol(register, 0, leak())
    register.act("L-0001", "dismiss", "steam trap")
    assert patrol(register, day, leak(rate_lpm=rate_lpm))[1][0].review == state


@pytest.mark.parametrize(
    ("camera_m", "clear_s", "state"),
    [
        ((-1, 2, 1), 2, "not seen again"),
        ((-1, 2, 1), 0, "open"),  # blind
        ((3, 2, 1), 2, "open"),  # behind the camera
        ((-1, 4, 1), 2, "open"),  # out of the picture
        ((-3.5, 2, 1), 2, "open"),  # behind the wall
    ],
)
def test_not_seen_again_needs_a_clear_view_of_the_place(register, camera_m, clear_s, state):
    patrol(register, 0, leak())
    camera, sight = Pose(OPTICAL_IN_BODY, np.array(camera_m)), Sight((0.4, 0.3), 2.3)
    patrol(register, 1)[0].record_route([Waypoint(1, 0, "map", camera, sight, clear_s)], {})
    assert states(register) == {"L-0001": state}


def test_a_known_leak_stays_open_where_gas_was_only_suspected(register):
    patrol(register, 0, leak())
    registrar, _ = patrol(register, 1, leak(state=State.SUSPECTED), leak(state=State.WITHDRAWN))
    camera, sight = Pose(OPTICAL_IN_BODY, np.array((-1, 2, 1))), Sight((0.4, 0.3), 2.3)
    registrar.record_route([Waypoint(1, 0, "map", camera, sight, 2)], {})
    assert states(register) == {"L-0001": "open"}


def test_each_second_in_view_is_a_sighting_on_disk(tmp_path):
    watching = Patrol(Settings(), tmp_path / "leaks.db", "test")
    for observation in observations(5):
        watching.feed(observation)
    stamps = Register(tmp_path / "leaks.db").rows("SELECT stamp_ns FROM sightings ORDER BY 1")
    assert len(stamps) >= 4
    assert np.diff([row[0] for row in stamps]).max() < 1.35e9


def test_the_quota_drops_closed_leaks_clips_first_and_no_record(register):
    registrar, leaks = patrol(register, 0, *(leak(str(x), (x, 0, 0)) for x in range(0, 9, 3)))
    register.act("L-0002", "repaired")
    for one in leaks:
        files = {evidence.CLIP: bytes(400_000), evidence.STILL: b"still"}
        evidence.keep(register, one.id, registrar.patrol, files, quota_mb=1)
    assert [len(evidence.fetch(register, one.id, 1)) for one in leaks] == [2, 1, 2]
    assert len(register.leaks()) == 3


@pytest.mark.parametrize(
    ("change", "message"),
    [("user_version = 2", "has format 2"), ("application_id = 7", "not a leak")],
)
def test_a_newer_or_foreign_file_is_refused_untouched(register, change, message):
    register.database.execute(f"PRAGMA {change}")
    register.close()
    before = register.path.read_bytes()
    with pytest.raises(InputError, match=message):
        Register(register.path)
    assert register.path.read_bytes() == before


def confirm_for_ever(path, round_number, published):
    registrar = Registrar(Register(path), Settings(), str(round_number), NOW_NS)
    for n in range(10**6):
        (entered,) = registrar.enter(leak(str(n), (3 * n, 3 * round_number, 0)), {})
        os.write(published, f"{entered.id} ".encode())


def test_kill_9_loses_nothing_that_was_published(tmp_path):
    path, log, rng = tmp_path / "leaks.db", tmp_path / "published", random.Random(0)
    with log.open("ab") as published:
        for round_number in range(50):
            arguments = path, round_number, published.fileno()
            writer = multiprocessing.get_context("fork").Process(
                target=confirm_for_ever, args=arguments
            )
            size = log.stat().st_size
            writer.start()
            while round_number % 2 and log.stat().st_size == size and writer.is_alive():
                time.sleep(0.001)
            time.sleep(rng.uniform(0, 0.03))
            writer.kill()
            writer.join()
            assert writer.exitcode == -signal.SIGKILL
            register = Register(path)
            assert set(log.read_text().split()) <= set(states(register))
            register.close()
    assert len(log.read_text().split()) >= 25


@pytest.mark.parametrize(
    ("pragma", "why"), [("query_only = 1", "readonly"), ("max_page_count = 1", "full")]
)
def test_detection_goes_on_when_nothing_can_be_stored(tmp_path, pragma, why):
    live = Patrol(Settings(), tmp_path / "leaks.db", "test", live_as="/detector")
    live.keeper.register.database.execute(f"PRAGMA {pragma}")
    published = [one for seen in observations() for one in live.feed(seen)]
    live.finish()
    assert published[-1].state is State.CONFIRMED
    assert why in live.storage_fault


def test_shutting_down_does_not_undo_a_repair(tmp_path):
    live = Patrol(Settings(), tmp_path / "leaks.db", "test", live_as="/detector")
    for seen in observations():
        live.feed(seen)
    live.keeper.act("L-0001", "repaired", "", 1)
    live.finish()
    assert states(live.keeper.register) == {"L-0001": "repaired"}


def test_a_locked_register_delays_nothing_and_catches_up(tmp_path):
    live = Patrol(Settings(), path := tmp_path / "leaks.db", "test", live_as="/detector")
    other = sqlite3.connect(path)
    other.execute("BEGIN IMMEDIATE")
    published = [one for seen in observations() for one in live.feed(seen)]
    assert published[-1].state is State.CONFIRMED
    assert "locked" in live.storage_fault
    other.rollback()
    live.finish()
    assert states(live.keeper.register) == {"L-0001": "open"}
