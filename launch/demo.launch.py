"""A simulated patrol that obeys the guard: ros2 launch gasleak_ros demo.launch.py"""

from tempfile import mkdtemp

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, SetEnvironmentVariable
from launch.substitutions import LaunchConfiguration

from gasleak_ros.nodes.launching import common_arguments, node, watching_nodes
from gasleak_ros.settings import SimulatorSettings

CHOICES = ("seed", "leaks", "length_m")


def generate_launch_description():
    fields = SimulatorSettings.model_fields
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(
                    name,
                    default_value=str(fields[name].default),
                    description=fields[name].description,
                )
                for name in CHOICES
            ),
            *common_arguments(rviz=True),
            # Simulated leaks must reach neither the robot's register nor its alarm.
            SetEnvironmentVariable("ROS_HOME", mkdtemp(prefix="gasleak-demo-")),
            *watching_nodes(sim_time=True, remap=False),
            node("guard", {"use_sim_time": True}),
            node("simulator", {name: LaunchConfiguration(name) for name in CHOICES}),
        ]
    )
