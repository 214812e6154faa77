import shutil
import subprocess
import sys
import zipfile

from support import ROOT

WITHOUT_ROS_OR_TORCH = """
import sys
sys.path.insert(0, sys.argv.pop(1))
from gasleak_ros.cli import main
assert main.__file__.startswith(sys.path[0])
try:
    main.main()
finally:
    assert not {"torch", "rclpy", "sensor_msgs", "onnx"} & set(sys.modules)
"""


def test_the_wheel_holds_all_that_analyze_needs(tmp_path, bag):
    ignored = shutil.ignore_patterns(".*", "out", "build", "*.egg-info", "__pycache__")
    source = shutil.copytree(ROOT, tmp_path / "source", symlinks=True, ignore=ignored)
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source],
        check=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    arguments = "analyze", bag, "--out", "out", "--bag-out", "results"
    command = [sys.executable, "-c", WITHOUT_ROS_OR_TORCH, tmp_path / "site", *arguments]
    assert "1 leak found" in subprocess.check_output(command, cwd=tmp_path, text=True)
