"""Watch for leaks on a robot: ros2 launch gasleak_ros robot.launch.py camera:=lwir-filtered"""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration

from gasleak_ros.camera.profile import load_profile, shipped_profiles
from gasleak_ros.nodes.launching import common_arguments, input_arguments, node, watching_nodes


def check_camera(context):
    load_profile(context.launch_configurations["camera"])


def generate_launch_description():
    sim_time = LaunchConfiguration("use_sim_time")
    profiles = ", ".join(sorted(shipped_profiles()))
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "camera", description=f"A profile's YAML file, or one of {profiles}."
            ),
            DeclareLaunchArgument(
                "guard", default_value="true", description="Slow and hold the robot."
            ),
            DeclareLaunchArgument(
                "use_sim_time", default_value="false", description="Follow /clock."
            ),
            *input_arguments(),
            *common_arguments(rviz=False),
            OpaqueFunction(function=check_camera),
            *watching_nodes(sim_time, respawn=True),
            node(
                "guard",
                {"use_sim_time": sim_time},
                respawn=True,
                respawn_delay=2.0,
                condition=IfCondition(LaunchConfiguration("guard")),
            ),
        ]
    )
