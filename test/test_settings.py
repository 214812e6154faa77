import re

import pytest

from gasleak_ros.dds import large_image_environment
from gasleak_ros.errors import InputError
from gasleak_ros.settings import GuardSettings, Settings, SimulatorSettings, make, read_config
from support import ROOT


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"rang_m": 2}, "did you mean 'range_m'"),
        ({"range_m": -1}, "'range_m' is -1: input should be greater than or equal to 0.2"),
        ({"range_m": float("nan")}, "finite"),
        ({"threads": True}, "valid integer"),
    ],
)
def test_bad_settings_are_named(values, message):
    with pytest.raises(InputError, match=message):
        make(Settings, values)


@pytest.mark.parametrize(
    "text",
    [
        "range_m: 2",
        "\ufeff# saved on Windows\r\nrange_m: 2.0\r\n",
        "/**:\n  ros__parameters:\n    range_m: 2\n    slow_m_s: 0.1\n    use_sim_time: true",
        "bot:\n  detector: {ros__parameters: {range_m: 2}}\n  guard: {ros__parameters: {a: 1}}",
    ],
)
def test_parameter_files_in_every_layout(tmp_path, text):
    (path := tmp_path / "config.yaml").write_bytes(text.encode())
    assert make(Settings, read_config(path)) == Settings(range_m=2)


def test_the_shipped_config_changes_no_default_and_its_examples_are_valid(tmp_path):
    shipped = ROOT / "config" / "gasleak.yaml"
    assert make(Settings, read_config(shipped)) == Settings()
    (path := tmp_path / "all.yaml").write_text(shipped.read_text().replace("    # ", "    "))
    assert make(Settings, read_config(path)).camera == "lwir-filtered"


@pytest.mark.parametrize("model", [Settings, GuardSettings, SimulatorSettings])
def test_the_docs_give_every_setting_with_its_meaning(model):
    rows = dict(
        re.findall(r"^\| `(\w+)` \|(.*)$", (ROOT / "docs" / "settings.md").read_text(), re.M)
    )
    for name, field in model.model_fields.items():
        assert field.description in rows[name]


@pytest.mark.parametrize(
    "environment",
    [
        {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"},
        {"ROS_LOCALHOST_ONLY": "1"},
        {"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"},
        {"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"},
    ],
)
def test_the_dds_profile_never_overrides_the_user(environment, monkeypatch):
    monkeypatch.setattr("gasleak_ros.dds.NEEDED_BYTES", 0)
    assert large_image_environment({})
    assert large_image_environment(environment) == {}


@pytest.mark.parametrize(
    ("distro", "prefix"),
    [("humble", "FASTRTPS"), ("jazzy", "FASTRTPS"), ("kilted", "FASTDDS"), ("", "FASTRTPS")],
)
def test_the_dds_profile_is_named_once_as_each_distribution_spells_it(distro, prefix, monkeypatch):
    monkeypatch.setattr("gasleak_ros.dds.NEEDED_BYTES", 0)
    variables = large_image_environment({"ROS_DISTRO": distro})
    assert list(variables) == [f"{prefix}_DEFAULT_PROFILES_FILE"]
