"""Works out what each of a bag's topics is for, from its type and then its name."""

import re
from posixpath import commonprefix, dirname

from gasleak_ros.errors import InputError
from gasleak_ros.messages import Role
from gasleak_ros.recordings.bag_files import Topic

THERMAL = r"therm|lwir|mwir|flir|boson|lepton|optris|infiray|(^|[/_])ir([/_]|$)"
DERIVED = r"overlay|mask|colou?r|palette"
AIR = r"(^|[/_])air|ambient"
NOT_AIR = r"fpa|core|cpu|gpu|imu|batt|motor|board|housing|camera|thermal/"


def assign_roles(topics: list[Topic], image_topic: str | None) -> tuple[dict[str, Role], list[str]]:
    """The role of each topic to read, and notices about choices that could not be made."""

    def named(*types: str) -> list[str]:
        return sorted({t.name for t in topics if t.count and t.type.split("/")[-1] in types})

    images = named("Image", "CompressedImage")
    image = _thermal_topic(images, image_topic, topics)
    depths = [name for name in _matching(named("Image"), "depth") if name != image]
    thermometers = named("Temperature")
    candidates = {
        Role.AIR_TEMPERATURE: _matching(thermometers, AIR) or _lacking(thermometers, NOT_AIR),
        Role.POINTS: _preferring(_lacking(named("PointCloud2"), "map"), "lidar|velodyne|ouster"),
        Role.DEPTH: depths,
        Role.RANGE: named("Range"),
        Role.CAMERA_PROFILE: _matching(named("String"), "camera_profile$"),
    }
    roles, notices = {image: Role.IMAGE}, []
    for role, names in candidates.items():
        if len(names) == 1 or role is Role.POINTS:  # clouds say where they are, so all can serve
            roles |= dict.fromkeys(names, role)
        elif names:
            notices.append(f"{', '.join(names)} could each be '{role.value}', so none was used")

    infos = named("CameraInfo")
    for name, role in (
        {image: Role.CAMERA_INFO} | dict.fromkeys(depths[:1], Role.DEPTH_INFO)
    ).items():
        # Camera info sits beside its image; another camera's would give wrong positions.
        beside = [
            info for info in infos if dirname(info) == dirname(name.removesuffix("/compressed"))
        ]
        if own := [info for info in beside or infos * (len(images) == 1) if info not in roles]:
            roles[max(own, key=lambda info: len(commonprefix([info, name])))] = role
    for name in named("TFMessage", "tfMessage"):
        roles[name] = Role.TF_STATIC if name.endswith("tf_static") else Role.TF
    return roles, notices


def _thermal_topic(images: list[str], asked: str | None, topics: list[Topic]) -> str:
    if not images:
        held = ", ".join(sorted({topic.name for topic in topics if topic.count})) or "no messages"
        raise InputError(f"the bag has no images; it holds {held}")
    if asked is not None:
        for name in images:
            if name.lstrip("/") == asked.lstrip("/"):
                return name
        raise InputError(f"the bag has no images on '{asked}'; it has {', '.join(images)}")
    likely = [name for name in _lacking(images, "depth") if dirname(name) not in images]
    likely = _preferring(likely, THERMAL)
    likely = _lacking(likely, DERIVED) or likely
    if len(likely) != 1:
        raise InputError(f"choose the thermal images with --topic: {', '.join(images)}")
    return likely[0]


def _matching(names: list[str], pattern: str) -> list[str]:
    return [name for name in names if re.search(pattern, name, re.IGNORECASE)]


def _lacking(names: list[str], pattern: str) -> list[str]:
    return [name for name in names if not _matching([name], pattern)]


def _preferring(names: list[str], pattern: str) -> list[str]:
    return _matching(names, pattern) or names
