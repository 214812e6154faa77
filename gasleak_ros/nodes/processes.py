"""Runs the package's nodes as child processes, where `ros2 launch` may not exist."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import yaml


def private_ros(home: str) -> dict[str, str]:
    """Variables for a domain and a ROS home of their own, on this machine alone.

    No real robot then hears simulated leaks, or remembers them.
    """
    return {
        "ROS_HOME": home,
        "ROS_DOMAIN_ID": str(30 + os.getpid() % 70),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_LOCALHOST_ONLY": str(int(os.environ.get("ROS_DISTRO") == "humble")),
    }


@contextmanager
def node_process(
    name: str,
    *ros_args: str,
    environment: dict[str, str] | None = None,
    output: Any = None,
    **parameters: Any,
) -> Iterator["subprocess.Popen[bytes]"]:
    """On leaving, the node gets Ctrl-C and is waited for."""
    command = [
        sys.executable,
        "-c",
        f"from gasleak_ros.nodes.{name} import main; main()",
        "--ros-args",
        *ros_args,
    ]
    for key, value in parameters.items():
        command += [
            "-p",
            f"{key}:={yaml.safe_dump([value], default_flow_style=True, width=10**6).strip()[1:-1]}",
        ]
    with subprocess.Popen(command, env=environment, stdout=output, stderr=output) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(30)
            finally:
                process.kill()
