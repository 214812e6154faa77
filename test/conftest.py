import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import pytest
from hypothesis import settings

from gasleak_ros.recordings.bag_writer import write_bag
from support import SHARED_DATA, recording

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def ros_home(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))
    return tmp_path / "ros"


@pytest.fixture(scope="session")
def bag(tmp_path_factory):
    path = tmp_path_factory.mktemp("bags") / "halt"
    write_bag(path, recording()[0])
    return path


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the evaluation recordings are not in ../shared/data")
    return SHARED_DATA
