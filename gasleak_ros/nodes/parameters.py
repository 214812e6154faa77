"""Declares a node's parameters from a settings model."""

from typing import Any

from pydantic import BaseModel
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node


def given_parameters(node: Node) -> dict[str, Any]:
    """All that the user set, misspelt names too. The node must declare overrides automatically."""
    given = node.get_parameters_by_prefix("")
    return {name: parameter.value for name, parameter in given.items()}


def declare(node: Node, settings: BaseModel) -> None:
    for name, schema in settings.model_json_schema()["properties"].items():
        bounds = schema.get("anyOf", [schema])[0]
        limits = f"{bounds['minimum']} to {bounds['maximum']}" if "maximum" in bounds else ""
        descriptor = ParameterDescriptor(
            description=schema["description"],
            additional_constraints=limits,
            read_only=True,
            dynamic_typing=True,  # so that a parameter can be unset, and 2 can stand for 2.0
        )
        if node.has_parameter(name):
            node.undeclare_parameter(name)
        node.declare_parameter(name, getattr(settings, name), descriptor, ignore_override=True)
