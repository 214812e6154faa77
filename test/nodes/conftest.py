"""Real rclpy, real DDS and colcon-built messages, on this machine alone."""

import os
import threading
import time

import pytest
import rclpy
from rclpy.executors import SingleThreadedExecutor

from gasleak_ros.nodes.processes import private_ros

PATIENCE_S = 60


class Listener:
    def __init__(self, node):
        self.node = node

    def collect(self, kind, topic, qos=100):
        messages = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def until(self, condition, meanwhile=lambda: None, patience_s=PATIENCE_S):
        deadline_s = time.monotonic() + patience_s
        while not (result := condition()):
            assert time.monotonic() < deadline_s, "it never happened"
            meanwhile()
            time.sleep(0.05)
        return result

    def call(self, kind, name, **fields):
        client = self.node.create_client(kind, name)
        assert client.wait_for_service(PATIENCE_S)
        time.sleep(0.5)  # until the service has found this client, too
        answer = client.call_async(kind.Request(**fields))
        self.until(answer.done)
        return answer.result()


@pytest.fixture
def ros(ros_home, monkeypatch, request):
    monkeypatch.setenv(
        "PYTHONPATH", f"{request.config.rootpath}:{os.environ.get('PYTHONPATH', '')}"
    )
    for name, value in private_ros(str(ros_home)).items():
        monkeypatch.setenv(name, value)
    rclpy.init()
    node, executor = rclpy.create_node("test"), SingleThreadedExecutor()
    executor.add_node(node)
    running = threading.Event()
    running.set()

    def spin():
        while running.is_set():
            executor.spin_once(0.05)

    (thread := threading.Thread(target=spin)).start()
    yield Listener(node)
    running.clear()
    thread.join()
    node.destroy_node()
    rclpy.shutdown()
