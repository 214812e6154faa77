"""Every parameter, once. The node, the YAML file and the command's options all come from here."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from gasleak_ros.errors import InputError
from gasleak_ros.validation import read_yaml_mapping, validated

ROS_SECTION = "ros__parameters"
# rclpy gives every node these.
_ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides")


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        strict=True,
        use_attribute_docstrings=True,
    )

    camera: str = ""
    """The camera profile's name or YAML file. Without one, leaks are ungraded."""
    range_m: float | None = Field(default=None, ge=0.2, le=100)
    """Distance to the leak along the optical axis, in metres. Overrides range sensors."""
    air_temp_c: float | None = Field(default=None, ge=-60, le=80)
    """Air temperature in degrees Celsius. Overrides the thermometer."""
    hfov_deg: float | None = Field(default=None, ge=1, le=150)
    """Horizontal field of view in degrees. Overrides the camera info."""

    map_frame: str = Field(default="map", min_length=1)
    """The frame that leaks are placed in."""
    odom_frame: str = Field(default="odom", min_length=1)
    """The frame that leaks are placed in when there is no transform to the map."""
    camera_frame: str = ""
    """The camera's optical frame. Overrides the images' frame_id."""
    localisation_sigma_m: float = Field(default=0.03, ge=0, le=10)
    """The error of the robot's own position, in metres; added to each leak's covariance."""

    suspect_score: float = Field(default=0.6, ge=0.15, le=0.99)
    """The finder's score that raises a suspicion. Looks that score higher add evidence."""
    confirm_evidence: float = Field(default=4.0, ge=0.5, le=100)
    """The evidence that confirms a leak. A clear plume gathers about 9 a second."""
    max_plumes: int = Field(default=8, ge=1, le=32)
    """How many sources are followed in one view; the strongest are kept."""

    model: str = ""
    """A model folder to use in place of the shipped weights."""
    threads: int = Field(default=1, ge=1, le=64)
    """Threads for OpenCV and the networks."""
    queue_frames: int = Field(default=30, ge=1, le=600)
    """Node only: frames that may wait for the pipeline before the oldest is dropped."""
    silence_s: float = Field(default=3.0, ge=0.1, le=600)
    """Node only: seconds without an image before diagnostics report an error."""


def make_settings(values: Mapping[str, Any]) -> Settings:
    own = {key: value for key, value in values.items() if str(key).split(".")[0] not in _ROS_OWN}
    return validated(Settings, own, "setting")


def read_config(path: Path) -> dict[str, Any]:
    """The detector's values from a ROS parameter file, or from plain `name: value` lines."""
    content = read_yaml_mapping(path)
    sections = _ros_sections(content, "")
    if not sections:
        return content
    shared = sections.pop("**", {})
    own = [name for name in sections if "detector" in name]
    if len(own) > 1 or (sections and not own and not shared):
        raise InputError(
            f"{path} has parameters for {', '.join(sections)}; "
            "it must have one section for 'detector' or '/**'"
        )
    return shared | (sections[own[0]] if own else {})


def _ros_sections(content: Mapping[str, Any], node: str) -> dict[str, dict[str, Any]]:
    sections = {}
    for key, value in content.items():
        if key == ROS_SECTION and isinstance(value, dict | None):
            sections[node.strip("/") or "**"] = value or {}
        elif isinstance(value, dict):
            sections |= _ros_sections(value, f"{node}/{str(key).strip('/')}")
    return sections
