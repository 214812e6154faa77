"""Writes observations as a ROS 2 MCAP bag."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from rosbags.interfaces import (
    Connection,
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from gasleak_ros.pipeline import Observation
from gasleak_ros.recordings.message_types import STORE, serialise
from gasleak_ros.recordings.to_messages import LATCHED_TOPICS, ToMessages

_UNSET = QosTime(0, 0)
_LATCHED = Qos(
    QosHistory.KEEP_LAST,
    10,
    QosReliability.RELIABLE,
    QosDurability.TRANSIENT_LOCAL,
    _UNSET,
    _UNSET,
    QosLiveliness.AUTOMATIC,
    _UNSET,
    avoid_ros_namespace_conventions=False,
)


class BagWriter:
    """Writes messages of STORE's types into a new folder."""

    def __init__(self, path: Path, zstd: bool = False) -> None:
        """Plain by default, like `ros2 bag record`: unpacking costs as much as detection does."""
        self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
        if zstd:
            self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        self._writer.open()
        self._connections: dict[str, Connection] = {}

    def write(self, topic: str, time_ns: int, message: Any) -> None:
        if topic not in self._connections:
            qos = [_LATCHED] if topic in LATCHED_TOPICS else []
            self._connections[topic] = self._writer.add_connection(
                topic, message.__msgtype__, typestore=STORE, offered_qos_profiles=qos
            )
        self._writer.write(self._connections[topic], time_ns, serialise(message))

    def close(self) -> None:
        self._writer.close()


def write_bag(
    path: Path, observations: Iterable[tuple[int, Observation]], zstd: bool = False
) -> None:
    to_messages = ToMessages()
    with closing(BagWriter(path, zstd)) as writer:
        for time_ns, observation in observations:
            topic, message = to_messages.convert(time_ns, observation)
            writer.write(topic, time_ns, message)
