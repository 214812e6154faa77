"""Find, grade and locate methane leaks in thermal video."""

from pkgutil import extend_path

# colcon generates gasleak_ros.msg in another folder; this joins the two.
__path__ = extend_path(__path__, __name__)
