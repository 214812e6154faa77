import re

import numpy as np

from gasleak_ros.locate.pose import Pose
from gasleak_ros.patrol import Patrol
from gasleak_ros.register.route import Waypoint
from gasleak_ros.report.page import render_page
from gasleak_ros.settings import Settings
from gasleak_ros.store.register import Register
from gasleak_ros.store.registrar import Registrar

GREEN, AMBER = "#1b7440", "#e09000"


def test_a_blind_stretch_is_amber_on_the_plan_and_named_below_it():
    register = Register()
    waypoints = [
        Waypoint(x, x, "map", Pose(translation_m=np.array([x, 0.0, 0])), clear_s=float(x // 3 != 1))
        for x in range(9)
    ]
    summary = Patrol(Settings(), None, "test").summary(complete=True)
    summary["coverage"] = {"clear": 0.67, "blind": 0.33}
    Registrar(register, Settings(), "key", 0).record_route(waypoints, summary)
    page = render_page(register, 1)
    assert re.findall(r'<polyline [^>]*stroke="(#\w+)"', page) == [GREEN, AMBER, GREEN]
    assert "blind or unknown, at 3.0 to 6.0 m" in page
    assert "blind 33% of the time" in page
