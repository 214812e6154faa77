"""Times the detector node over DDS, for `gasleak bench --full`."""

import os
import subprocess
import threading
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import numpy as np
import rclpy
import typer
from rclpy.executors import SingleThreadedExecutor

from gasleak_ros.dds import PROFILE, profile_variable
from gasleak_ros.messages import nanoseconds
from gasleak_ros.msg import LeakDetection
from gasleak_ros.nodes.player import Player
from gasleak_ros.nodes.processes import node_process, private_ros

IDLE_S = 3.0


def _cpu_s(pid: int) -> float:
    ticks = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def _large_images_on_this_machine(folder: str) -> dict[str, str]:
    """The large-image profile without its UDP. ROS's own confinement would undo the profile."""
    profile = Path(folder, PROFILE.name)
    tree = ElementTree.parse(PROFILE)
    (transports,) = tree.findall(".//{*}userTransports")
    transports[:] = [one for one in transports if one.text == "large_shm"]
    ElementTree.register_namespace("", transports.tag[1:].split("}")[0])
    tree.write(profile)
    return {
        profile_variable(os.environ): str(profile),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        "ROS_LOCALHOST_ONLY": "0",
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
    }


def main(bag: Path, large_images: bool = False) -> None:
    sent: dict[int, tuple[float, float]] = {}
    delays_s = []

    def hear(message: LeakDetection) -> None:
        delays_s.append(time.monotonic() - sent[nanoseconds(message.header.stamp)][0])

    with TemporaryDirectory() as home:
        os.environ.update(private_ros(home))
        if large_images:
            os.environ.update(_large_images_on_this_machine(home))
        rclpy.init()
        node, executor = rclpy.create_node("bench"), SingleThreadedExecutor()
        node.create_subscription(LeakDetection, "gasleak/detections", hear, 50)
        executor.add_node(node)
        threading.Thread(target=executor.spin, daemon=True).start()
        with node_process("detector", output=subprocess.DEVNULL) as detector:
            player = Player(node, next(bag.glob("*.mcap")))
            player.play(
                lambda time_ns: sent.update({time_ns: (time.monotonic(), _cpu_s(detector.pid))})
            )
            time.sleep(IDLE_S)
            idle_from_s = _cpu_s(detector.pid)
            time.sleep(IDLE_S)
            idle = (_cpu_s(detector.pid) - idle_from_s) / IDLE_S
            status = Path(f"/proc/{detector.pid}/status").read_text()
        executor.shutdown()
    wall_s, cpu_s = np.ptp(list(sent.values()), axis=0)
    median_ms, high_ms = 1000 * np.percentile(delays_s or [np.nan], [50, 95])
    print(
        f"The detector node, one leak, {'large-image profile' if large_images else 'default DDS'}: "
        f"{cpu_s / wall_s:.0%} of a core ({idle:.1%} when idle), "
        f"{int(status.split('VmHWM:')[1].split()[0]) / 1024:.0f} MB; image to message "
        f"{median_ms:.1f} ms median and {high_ms:.1f} ms at the 95th percentile of {len(delays_s)}"
    )


if __name__ == "__main__":
    typer.run(main)
