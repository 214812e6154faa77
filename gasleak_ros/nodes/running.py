"""Starts and stops a node."""

import os
import signal
import sys
from collections.abc import Callable

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from gasleak_ros.dds import large_image_environment
from gasleak_ros.errors import InputError


def run(make_node: Callable[[], Node]) -> None:
    """Ctrl-C and SIGTERM end the loop while the context is still alive, so the exit is quiet."""
    stopping: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _frame: stopping.append(received))
    os.environ.update(large_image_environment(os.environ))
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = make_node()
    except (InputError, RuntimeError) as error:  # rclpy raises the latter for bad --ros-args
        print(f"gasleak: {error}", file=sys.stderr)
        sys.exit(2)
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    try:
        while not stopping and not getattr(node, "finished", False):
            executor.spin_once(timeout_sec=0.2)
    finally:
        node.destroy_node()
        rclpy.shutdown()
