"""Times the detector node over DDS, for `gasleak bench --full`."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import rclpy
from rclpy.executors import SingleThreadedExecutor

from gasleak_ros.messages import nanoseconds
from gasleak_ros.msg import LeakDetection
from gasleak_ros.nodes.player import Player
from gasleak_ros.nodes.processes import node_process, private_ros

IDLE_S = 3.0


def _cpu_s(pid: int) -> float:
    ticks = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def main(bag: Path) -> None:
    sent: dict[int, tuple[float, float]] = {}
    delays_s = []

    def hear(message: LeakDetection) -> None:
        delays_s.append(time.monotonic() - sent[nanoseconds(message.header.stamp)][0])

    with TemporaryDirectory() as home:
        os.environ.update(private_ros(home))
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
        f"The detector node, one leak: {cpu_s / wall_s:.0%} of a core ({idle:.1%} when idle), "
        f"{int(status.split('VmHWM:')[1].split()[0]) / 1024:.0f} MB; image to message "
        f"{median_ms:.1f} ms median and {high_ms:.1f} ms at the 95th percentile"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
