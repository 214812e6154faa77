"""Every parameter, once. The node, the YAML file and the command's options all come from here."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from gasleak_ros.errors import InputError
from gasleak_ros.validation import read_yaml_mapping, validated

Action = Literal["carry_on", "slow", "keep_out", "hold"]  # from the mildest to the strictest
ROS_SECTION = "ros__parameters"
# rclpy gives every node these.
_ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides")


class _Model(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        strict=True,
        use_attribute_docstrings=True,
        validate_assignment=True,
    )
    node: ClassVar[str]
    live: ClassVar[tuple[str, ...]]  # may be changed while the node runs


class Settings(_Model):
    node = "detector"
    live = ("suspect_score", "confirm_evidence", "max_plumes", "silence_s")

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
    localisation_sigma_m: float = Field(default=0.05, ge=0, le=10)
    """The error of the robot's own position, in metres; added to each leak's covariance."""

    suspect_score: float = Field(default=0.7, ge=0.15, le=0.99)
    """Looks at a source that score above this add evidence, and those below take it away."""
    confirm_evidence: float = Field(default=5.0, ge=0.5, le=100)
    """The evidence that confirms a leak. A clear plume gathers about 12 a second."""
    max_plumes: int = Field(default=8, ge=1, le=32)
    """How many sources are followed in one view; the strongest are kept."""

    register_file: str = "leaks.db"
    """Node only: the leak register, relative to gasleak/ in the ROS home. Empty keeps none."""
    map_name: str = ""
    """Names the map, so that one register can serve several. Leaks match only within a map."""
    sections: str = ""
    """A CSV of named tunnel sections: name, x0, y0, x1, y1 in the map frame."""
    evidence_mb: float = Field(default=500, ge=0, le=1e6)
    """The register's quota for video clips. 0 records none."""

    model: str = ""
    """A model folder to use in place of the shipped weights."""
    threads: int = Field(default=1, ge=1, le=64)
    """Threads for OpenCV and the networks."""
    gpu: bool = False
    """Run the networks on a GPU, through ONNX Runtime. An error if there is none."""
    queue_frames: int = Field(default=30, ge=1, le=600)
    """Node only: frames that may wait for the pipeline before the oldest is dropped."""
    silence_s: float = Field(default=3.0, ge=0.1, le=600)
    """Node only: seconds without an image before diagnostics report an error."""


class GuardSettings(_Model):
    node = "guard"
    live = ("advisory", "slow_m_s", "hold_s", "stand_off_m", "attention_m", "level_actions")

    advisory: bool = False
    """Only report: publish the alarm and the status, but no limit, hold or mask."""
    slow_m_s: float = Field(default=0.15, ge=0.01, le=5)
    """The speed limit near a suspicion, and while the detector is blind or silent."""
    hold_s: float = Field(default=5.0, ge=0, le=60)
    """How long to stand and grade a leak. Nav2's progress checker gives up after 10 s."""
    stand_off_m: float = Field(default=1.0, ge=0, le=50)
    """The robot is never held nearer than this to a source."""
    attention_m: float = Field(default=8.0, ge=1, le=1000)
    """Leaks farther than this from the robot raise the alarm but do not steer it."""
    level_actions: list[Action] = Field(default=["carry_on"] * 6, min_length=6, max_length=6)
    """For levels 1 to 6: carry_on, slow, hold or keep_out. Ungraded counts as the worst."""
    keepout_m: float = Field(default=1.5, ge=0.1, le=50)
    """The radius of a keepout zone. It shrinks where it would block the way."""
    robot_radius_m: float = Field(default=0.35, ge=0.05, le=5)
    """The room that a keepout zone must leave for the robot to pass."""
    detector_timeout_s: float = Field(default=2.0, ge=1, le=600)
    """Seconds without a detector's diagnostics before it counts as silent."""
    base_frame: str = Field(default="base_link", min_length=1)
    """The robot's frame."""
    stamped_twist: bool = True
    """Hold with TwistStamped; false uses Twist, as twist_mux does on Humble."""


class SimulatorSettings(_Model):
    node = "simulator"
    live = ()

    seed: int = Field(default=1, ge=0, le=10**9)
    """Draws the tunnel, the leaks and the camera."""
    leaks: int = Field(default=2, ge=0, le=20)
    """How many leaks lie along the patrol."""
    length_m: float = Field(default=10.0, ge=1, le=500)
    """The length of the patrol."""
    cruise_m_s: float = Field(default=0.6, ge=0.05, le=2)
    """The speed when no limit applies."""
    image_width: int = Field(default=320, ge=80, le=1280)
    """The camera's width in pixels."""


Model = TypeVar("Model", bound=_Model)
_MODELS = (Settings, GuardSettings, SimulatorSettings)


def make_settings(values: Mapping[str, Any]) -> Settings:
    return make(Settings, values)


def make(model: type[Model], values: Mapping[str, Any]) -> Model:
    """Passes over the names of other nodes, since a `/**` section reaches them all."""
    others = {name for other in _MODELS for name in other.model_fields} - set(model.model_fields)
    passed_over = {*others, *_ROS_OWN}
    own = {key: value for key, value in values.items() if str(key).split(".")[0] not in passed_over}
    return validated(model, own, "setting")


def in_ros_home(name: str) -> Path:
    """An absolute `name` stands as it is."""
    home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
    return home / "gasleak" / Path(name).expanduser()


def read_config(path: Path) -> dict[str, Any]:
    """The detector's values from a ROS parameter file, or from plain `name: value` lines."""
    content = read_yaml_mapping(path)
    sections = _ros_sections(content, "")
    if not sections:
        return content
    shared = sections.pop("**", {})
    own = [name for name in sections if Settings.node in name.lower()]
    unknown = [name for name in sections if not any(m.node in name.lower() for m in _MODELS)]
    if len(own) > 1 or (unknown and not own and not shared):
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
