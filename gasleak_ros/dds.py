"""Chooses the Fast DDS profile that lets large images through, where that is safe."""

import shutil
from collections.abc import Mapping
from pathlib import Path

PROFILE = Path(__file__).with_name("fastdds_large_images.xml")
# Fast DDS 3 renamed the variable. It still takes the old one, with a warning, but not both.
OLD_VARIABLE, NEW_VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
LAST_DISTRO_WITH_THE_OLD = "jazzy"  # the names run in alphabetical order
# The profile replaces the built-in transports, and would undo what any of these set up.
OWN_SET_UP = (
    OLD_VARIABLE,
    NEW_VARIABLE,
    "FASTDDS_BUILTIN_TRANSPORTS",
    "ROS_DISCOVERY_SERVER",
    "ROS_STATIC_PEERS",
)
SHARED_MEMORY = Path("/dev/shm")
NEEDED_BYTES = 256 * 2**20


def profile_variable(environment: Mapping[str, str]) -> str:
    renamed = environment.get("ROS_DISTRO", "") > LAST_DISTRO_WITH_THE_OLD
    return NEW_VARIABLE if renamed else OLD_VARIABLE


def large_image_environment(environment: Mapping[str, str]) -> dict[str, str]:
    """The variables to add: none if the user has configured DDS, or confined it to this machine."""
    safe = (
        "fastrtps" in environment.get("RMW_IMPLEMENTATION", "fastrtps")
        and not any(environment.get(name) for name in OWN_SET_UP)
        and environment.get("ROS_LOCALHOST_ONLY", "0") != "1"
        and environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET") == "SUBNET"
        and not Path("DEFAULT_FASTRTPS_PROFILES.xml").exists()
        and not Path("DEFAULT_FASTDDS_PROFILES.xml").exists()
        and SHARED_MEMORY.is_dir()
        and shutil.disk_usage(SHARED_MEMORY).free >= NEEDED_BYTES
    )
    return {profile_variable(environment): str(PROFILE.resolve())} if safe else {}
