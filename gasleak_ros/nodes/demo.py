"""The closed loop over real DDS: drive, suspect, slow, hold, grade, go on, report."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from gasleak_ros.nodes.processes import node_process, private_ros
from gasleak_ros.report.files import write_whole
from gasleak_ros.report.page import render_page
from gasleak_ros.settings import Settings, SimulatorSettings
from gasleak_ros.simulate.patrol import patrol_scenario
from gasleak_ros.simulate.robot import Robot
from gasleak_ros.store.register import Register

REPORT = Path("out/demo/report.html")


def main() -> None:
    with TemporaryDirectory() as home:
        environment = os.environ | private_ros(home)
        environment["RCUTILS_CONSOLE_OUTPUT_FORMAT"] = "{name}: {message}"
        with ExitStack() as stack:
            nodes = [
                stack.enter_context(node_process(name, environment=environment, use_sim_time=True))
                for name in ("detector", "guard", "markers", "simulator")
            ]
            nodes[-1].wait()
        if any(node.returncode for node in nodes):
            sys.exit("gasleak: a node of the demo failed; see above")
        register = Register(Path(home, "gasleak", Settings().register_file), create=False)
        write_whole(REPORT, render_page(register))
        found = register.leaks()
        register.close()

    line = "{:8} level {}, {:.1f} L/min at ({:.2f}, {:.2f}, {:.2f})"
    print()
    for leak in Robot(patrol_scenario(SimulatorSettings())).truth()["leaks"]:
        print(line.format("planted", leak["level"], leak["rate_lpm"], *leak["xyz"]))
    for leak in found:
        graded_and_placed = leak["level"] and leak["position"]
        values = graded_and_placed and (leak["level"], leak["rate_lpm"], *leak["position"]["xyz"])
        print(line.format(leak["id"], *values) if values else f"{leak['id']} ungraded or unlocated")
    print(f"Report: {REPORT}")
