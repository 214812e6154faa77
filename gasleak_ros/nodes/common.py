"""What all the nodes share: settings as parameters, blank messages, and QoS."""

from functools import cache
from importlib import import_module
from typing import Any, Generic

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from gasleak_ros.errors import InputError
from gasleak_ros.settings import Model, make

LATEST = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# Best effort hears reliable publishers too.
ANY_SMALL = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
DETECTOR_STATUS = ": gas detection"


@cache
def message_class(kind: str) -> Any:
    """Of a type such as std_msgs/String or std_msgs/msg/String."""
    package, *_, name = kind.split("/")
    return getattr(import_module(f"{package}.msg"), name)


def blank(kind: str) -> Any:
    return message_class(kind)()


def steady_timer(node: Node, period_s: float, callback: Any) -> None:
    """Keeps running when simulated time stops."""
    node.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


class SettingsNode(Node, Generic[Model]):
    """A node whose parameters are the fields of a settings model."""

    def __init__(self, model: type[Model]) -> None:
        # Overrides are declared as they come, so that a misspelt name can be refused.
        super().__init__(model.node, automatically_declare_parameters_from_overrides=True)
        given = {name: one.value for name, one in self.get_parameters_by_prefix("").items()}
        self.settings = make(model, given)
        for name, schema in model.model_json_schema()["properties"].items():
            if self.has_parameter(name):
                self.undeclare_parameter(name)
            descriptor = _descriptor(schema, read_only=name not in model.live)
            self.declare_parameter(
                name, getattr(self.settings, name), descriptor, ignore_override=True
            )
        self.add_on_set_parameters_callback(self._change)

    def _change(self, parameters: list[Any]) -> SetParametersResult:
        changes = {one.name: one.value for one in parameters if one.name in self.settings.live}
        try:
            checked = make(type(self.settings), self.settings.model_dump() | changes)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        for name in changes:
            setattr(self.settings, name, getattr(checked, name))
        return SetParametersResult(successful=True)


def _descriptor(schema: dict[str, Any], read_only: bool) -> ParameterDescriptor:
    # Dynamic typing lets a parameter be unset, and lets 2 stand for 2.0.
    descriptor = ParameterDescriptor(
        description=schema["description"], read_only=read_only, dynamic_typing=True
    )
    bounds = schema.get("anyOf", [schema])[0]
    if "maximum" in bounds:
        low, high = bounds["minimum"], bounds["maximum"]
        if bounds["type"] == "integer":
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
        else:
            descriptor.floating_point_range = [
                FloatingPointRange(from_value=float(low), to_value=float(high))
            ]
    return descriptor
