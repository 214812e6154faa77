"""Replay a bag into the detector: ros2 launch gasleak_ros replay.launch.py bag:=PATH"""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction

from gasleak_ros.nodes.launching import common_arguments, input_arguments, watching_nodes


def play(context):
    given = context.launch_configurations
    # The delay lets the detector subscribe before the first image.
    command = ["ros2", "bag", "play", given["bag"], "--clock", "100", "--delay", "3"]
    command += ["--rate", given["rate"], *["--loop"] * (given["loop"] == "true")]
    return [ExecuteProcess(cmd=command, output="screen")]


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("bag", description="The bag to play."),
            DeclareLaunchArgument(
                "camera",
                default_value="",
                description="The camera profile, unless the bag names it.",
            ),
            DeclareLaunchArgument("rate", default_value="1.0", description="The playback speed."),
            DeclareLaunchArgument(
                "loop",
                default_value="false",
                choices=["true", "false"],
                description="Play it again and again.",
            ),
            *input_arguments(),
            *common_arguments(rviz=True),
            # A replay must not enter old leaks in the robot's register.
            *watching_nodes(sim_time=True, register_file=""),
            OpaqueFunction(function=play),
        ]
    )
