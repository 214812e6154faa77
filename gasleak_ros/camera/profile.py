"""What a count means and how strongly a camera sees methane."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

from gasleak_ros.errors import InputError
from gasleak_ros.validation import nearest_hint, read_yaml_mapping, validated

ZERO_CELSIUS_K = 273.15


class CameraProfile(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    name: str
    description: str = ""
    kelvin_per_count: float | None = Field(default=None, gt=0)
    kelvin_at_zero: float = 0.0
    absorption_gain: float = Field(gt=0, lt=1)
    knee_ppm_m: float = Field(gt=0)
    # The true gain lies within this factor of `absorption_gain`, nine times in ten.
    sensitivity_factor: float = Field(default=1.3, ge=1)
    # For images of a given height: the first row of the picture, and the one after its last.
    rows_by_height: dict[int, tuple[NonNegativeInt, PositiveInt]] = {}

    def absorbed_share(self, column_ppm_m: Any) -> Any:
        """How far a methane column pulls a pixel toward the air temperature, from 0 to 1."""
        share = self.absorption_gain * (np.sqrt(1 + column_ppm_m / self.knee_ppm_m) - 1)
        return np.minimum(share, 1)

    def kelvin_scale(self, dtype: np.dtype) -> tuple[float, float] | None:
        """Gain and offset from pixel values to kelvin, if they are temperatures."""
        if dtype == np.float32:
            return 1.0, 0.0
        if dtype == np.uint16 and self.kelvin_per_count:
            return self.kelvin_per_count, self.kelvin_at_zero
        return None


def shipped_profiles() -> dict[str, Path]:
    return {path.stem: path for path in Path(__file__).with_name("profiles").glob("*.yaml")}


def load_profile(name_or_path: str) -> CameraProfile:
    path = Path(name_or_path).expanduser()
    if path.suffix.lower() not in (".yaml", ".yml"):
        return load_shipped_profile(name_or_path)
    values = {"name": path.stem} | read_yaml_mapping(path)
    return validated(CameraProfile, values, "camera profile key")


@cache
def load_shipped_profile(name: str) -> CameraProfile:
    key, shipped = name.strip().lower(), shipped_profiles()
    if key not in shipped:
        raise InputError(f"unknown camera profile '{name}'; {nearest_hint(key, shipped)}")
    return load_profile(str(shipped[key]))
