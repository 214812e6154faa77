"""For pip, without ROS. colcon uses CMakeLists.txt."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

HERE = Path(__file__).parent
PACKAGE = ElementTree.parse(HERE / "package.xml")

setup(
    name="gasleak_ros",
    version=PACKAGE.findtext("version"),
    description=PACKAGE.findtext("description"),
    long_description=(HERE / "README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=["gasleak_ros", "gasleak_ros.*"]),
    package_data={
        "gasleak_ros": [
            "weights/*",
            "camera/profiles/*.yaml",
            "definitions/*.msg",
            "*.xml",
            "report/*.html",
        ]
    },
    entry_points={"console_scripts": ["gasleak = gasleak_ros.cli.main:main"]},
    install_requires=(HERE / "requirements.txt").read_text("utf-8").splitlines(),
    extras_require={"train": ["torch>=2.13", "onnx", "onnxscript", "scikit-learn"]},
)
