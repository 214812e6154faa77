"""What the launch files share."""

import os
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction, SetEnvironmentVariable, Shutdown
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from gasleak_ros.dds import large_image_environment

PACKAGE = "gasleak_ros"
# The detector's inputs: the usual topic, and what it carries.
INPUTS = {
    "image": ("thermal/image_raw", "Thermal images, raw or compressed."),
    "camera_info": ("thermal/camera_info", "The thermal camera's CameraInfo."),
    "camera_profile": ("thermal/camera_profile", "The profile's name, as simulated bags carry it."),
    "air_temperature": ("air_temperature", "The air's Temperature."),
    "points": ("points", "A lidar's PointCloud2."),
    "depth": ("depth", "A depth Image."),
    "depth_info": ("depth_info", "The depth camera's CameraInfo."),
    "range": ("range", "A Range that points as the camera does."),
}


def shared_file(name: str) -> str:
    return str(Path(get_package_share_directory(PACKAGE), "config", name))


def common_arguments(rviz: bool) -> list[Any]:
    return [
        DeclareLaunchArgument(
            "config", default_value=shared_file("gasleak.yaml"), description="The parameter file."
        ),
        DeclareLaunchArgument("namespace", default_value="", description="For all the nodes."),
        DeclareLaunchArgument("overlay", default_value="true", description="Draw on the images."),
        DeclareLaunchArgument("rviz", default_value=str(rviz).lower(), description="Start RViz."),
        *(SetEnvironmentVariable(*pair) for pair in large_image_environment(os.environ).items()),
    ]


def input_arguments() -> list[Any]:
    return [
        DeclareLaunchArgument(name, default_value=topic, description=meaning)
        for name, (topic, meaning) in INPUTS.items()
    ]


def node(executable: str, parameters: dict[str, Any], **options: Any) -> Node:
    return Node(
        package=options.pop("package", PACKAGE),
        executable=executable,
        namespace=LaunchConfiguration("namespace"),
        parameters=[LaunchConfiguration("config"), parameters],
        output="screen",
        **options,
    )


def watching_nodes(
    sim_time: Any, remap: bool = True, respawn: bool = False, **detector: Any
) -> list[Any]:
    """The detector, and the nodes that show what it finds."""
    timing = {"use_sim_time": sim_time}
    remappings = [(name, LaunchConfiguration(name)) for name in INPUTS if remap]

    def start_detector(context: Any) -> list[Node]:
        # An empty argument must not wipe out the parameter file's value.
        camera = context.launch_configurations.get("camera")
        given = {"camera": ParameterValue(camera, value_type=str)} if camera else {}
        ending = {"respawn": True, "respawn_delay": 2.0} if respawn else {"on_exit": Shutdown()}
        return [node("detector", timing | given | detector, remappings=remappings, **ending)]

    return [
        OpaqueFunction(function=start_detector),
        node("markers", timing),
        node(
            "overlay",
            timing,
            remappings=remappings[:1],
            condition=IfCondition(LaunchConfiguration("overlay")),
        ),
        node(
            "rviz2",
            timing,
            package="rviz2",
            arguments=["-d", shared_file("gasleak.rviz")],
            condition=IfCondition(LaunchConfiguration("rviz")),
        ),
    ]
