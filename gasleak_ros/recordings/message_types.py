"""ROS message classes without ROS, the product's own among them."""

from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

STORE = get_typestore(Stores.ROS2_JAZZY)
for definition in (Path(__file__).parents[1] / "definitions").glob("*.msg"):
    STORE.register(
        get_types_from_msg(definition.read_text("utf-8"), f"gasleak_ros/msg/{definition.stem}")
    )


def serialise(message: Any) -> bytes:
    return bytes(STORE.serialize_cdr(message, message.__msgtype__))


def blank(kind: str) -> Any:
    """A message with every field at its default, as rclpy would make it."""

    def default(node: Nodetype, detail: Any) -> Any:
        if node is Nodetype.NAME:
            return blank(detail.replace("/msg/", "/"))
        if node is Nodetype.BASE:
            return {"string": "", "bool": False}.get(detail[0], 0)
        (inner, element), length = detail
        numeric = inner is Nodetype.BASE and element[0] != "string"
        return np.zeros(length if node is Nodetype.ARRAY else 0, element[0]) if numeric else []

    fields = STORE.fielddefs[kind.replace("/", "/msg/")][1]
    return make(kind, *(default(*description) for _, description in fields))


def make(kind: str, *values: Any, **named: Any) -> Any:
    return STORE.types[kind.replace("/", "/msg/")](*values, **named)
