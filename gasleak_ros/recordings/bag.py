"""Reads a ROS 1 or ROS 2 bag, in one file or several."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from natsort import natsorted
from rosbags.typesys import Stores, get_typestore

from gasleak_ros.errors import InputError
from gasleak_ros.messages import Role, observe
from gasleak_ros.pipeline import Observation, Unreadable
from gasleak_ros.recordings.bag_files import Topic, list_topics, read_messages
from gasleak_ros.recordings.bag_topics import assign_roles
from gasleak_ros.recordings.recording import CutShortError, Recording
from gasleak_ros.validation import read_yaml_mapping

TF_TYPE = "tf2_msgs/msg/TFMessage"
RANGE_TYPE = "sensor_msgs/msg/Range"


def open_bag(path: Path, files: list[Path], image_topic: str | None) -> Recording:
    # Unpacking a compressed bag by hand leaves both copies of each part.
    files = natsorted(file for file in files if file.with_suffix("") not in files)
    topics: list[Topic] = []
    readable, damage = [], []
    for file in files:
        try:
            topics += list_topics(file)
            readable.append(file)
        except InputError as error:
            damage.append(str(error))
    if not readable:
        raise InputError(damage[0])
    roles, notices = assign_roles(topics, image_topic)
    types = {topic.name: topic.type for topic in topics}
    frames = sum(topic.count for topic in topics if roles.get(topic.name) is Role.IMAGE)
    uses = {
        name: roles[name].name.lower() if name in roles else "skipped" for name in sorted(types)
    }
    damage += _missing_parts(path, files)
    return Recording(_observations(readable, roles, types, damage), frames, notices, uses)


def _missing_parts(path: Path, files: list[Path]) -> list[str]:
    try:
        metadata = read_yaml_mapping(path / "metadata.yaml")["rosbag2_bagfile_information"]
        listed = [Path(name).name.removesuffix(".zstd") for name in metadata["relative_file_paths"]]
    except (InputError, KeyError, TypeError):
        return []
    present = {file.name.removesuffix(".zstd") for file in files}
    return [f"the bag's part {name} is missing" for name in listed if name not in present]


def _observations(
    files: list[Path], roles: dict[str, Role], types: dict[str, str], damage: list[str]
) -> Iterator[Observation]:
    deserialise = (
        _ros1_deserialiser() if files[0].suffix.lower() == ".bag" else _ros2_deserialiser()
    )
    for file in files:
        try:
            for topic, received_ns, data in read_messages(file, roles):
                role = roles[topic]
                try:
                    message = deserialise(data, types[topic])
                except Exception:  # Damage surfaces as whatever the generated code trips on.
                    yield Unreadable(f"{topic}: a message is damaged", role is Role.IMAGE)
                else:
                    yield from observe(role, topic, message, received_ns)
        except CutShortError as error:
            damage.append(str(error))
    if damage:
        raise CutShortError("; ".join(damage))


def _ros1_deserialiser() -> Callable[[bytes, str], Any]:
    store = get_typestore(Stores.ROS1_NOETIC)
    store.register({TF_TYPE: get_typestore(Stores.ROS2_HUMBLE).fielddefs[TF_TYPE]})
    return lambda data, kind: store.deserialize_ros1(
        data, kind.replace("tf/msg/tfMessage", TF_TYPE)
    )


def _ros2_deserialiser() -> Callable[[bytes, str], Any]:
    store = get_typestore(Stores.ROS2_JAZZY)

    def deserialise(data: bytes, kind: str) -> Any:
        try:
            return store.deserialize_cdr(data, kind)
        except Exception:
            if kind != RANGE_TYPE:
                raise
            # Of the types read here only Range has changed: until Iron it had no variance.
            return get_typestore(Stores.ROS2_HUMBLE).deserialize_cdr(data, kind)

    return deserialise
