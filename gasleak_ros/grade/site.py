"""A site model: the shipped CRNN with a last layer fitted to one camera's metered releases."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, ValidationError

from gasleak_ros.camera.profile import load_shipped_profile
from gasleak_ros.camera.radiometry import Calibration
from gasleak_ros.detect.view import View
from gasleak_ros.errors import InputError
from gasleak_ros.grade.crop import CROP_M, Scale
from gasleak_ros.grade.summary import FEATURES, SCENE, SCENE_FEATURES

FILE_NAME = "site.json"
FORMAT = 1
MAX_FPS_RATIO = 2.2
# What is assumed of an unscaled camera. Any values serve, so long as training used the same.
NOMINAL_SPAN_K = 8.0
NOMINAL_AIR_K = 293.0
NOMINAL_VIEW_PER_RANGE = 0.4
NOMINAL_VIEW_CROPS = 2.0


class InputKind(BaseModel):
    """What a site model was trained on. It grades nothing else."""

    model_config = ConfigDict(frozen=True)

    size: tuple[int, int]
    pixel_type: str
    fps: float = Field(gt=0)
    camera: str | None  # the profile, where counts could be read as temperatures
    geometry: Literal["range and lens", "range", "none"]

    def differs_from(self, other: "InputKind") -> str | None:
        same_rate = 1 / MAX_FPS_RATIO < self.fps / other.fps < MAX_FPS_RATIO
        if same_rate and self.model_copy(update={"fps": other.fps}) == other:
            return None
        return f"{self}, not {other}"

    def __str__(self) -> str:
        tones = f"temperatures from '{self.camera}'" if self.camera else "no temperatures"
        geometry = "no range" if self.geometry == "none" else self.geometry
        images = f"{self.size[0]}x{self.size[1]} {self.pixel_type} at {self.fps:.3g} Hz"
        return f"{images} with {tones} and {geometry}"


class Head(BaseModel):
    """A linear map from a window's features to the log of its rate."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    weights: list[float] = Field(min_length=FEATURES, max_length=FEATURES)
    intercept: float
    log_sigma: float = Field(gt=0)  # of held-out stretches

    def log_rate(self, features: np.ndarray) -> float:
        return float(features @ self.weights + self.intercept)


class RigHead(Head):
    """Also reads the mean picture, so it serves only while that is as it was in training."""

    scenes: list[
        Annotated[list[float], Field(min_length=SCENE_FEATURES, max_length=SCENE_FEATURES)]
    ] = Field(min_length=1)
    reach: float  # how far from the nearest of them a picture may be

    def knows(self, features: np.ndarray) -> bool:
        return bool(np.linalg.norm(self.scenes - features[SCENE], axis=1).min() <= self.reach)


class SiteModel(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: int = FORMAT
    input: InputKind
    rates_lpm: tuple[PositiveFloat, PositiveFloat]  # the lowest and highest that it learnt from
    anywhere: Head
    on_the_rig: RigHead | None

    def head_for(self, features: np.ndarray) -> Head:
        rig = self.on_the_rig
        return rig if rig and rig.knows(features) else self.anywhere

    @classmethod
    def load(cls, folder: Path) -> "SiteModel | None":
        path = folder / FILE_NAME
        if not path.exists():
            return None
        try:
            text = path.read_bytes()
            if (found := _Versioned.model_validate_json(text).format) > FORMAT:
                raise InputError(f"{path} has format {found}; this release reads up to {FORMAT}")
            return cls.model_validate_json(text)
        except ValidationError as error:
            raise InputError(f"{path} is damaged: {error.errors()[0]['msg']}") from error


class _Versioned(BaseModel):
    format: int


def nominal_scale(
    view: View, calibration: Calibration | None, m_per_px: float | None, range_m: float | None
) -> Scale:
    """A scale made of what is known, with fixed conventions standing in for the rest."""
    if calibration is None:
        # Pipework is near the air's temperature, and is the far end of the tones from the wall.
        low, middle, high = np.percentile(view.background.mean, [1, 50, 99]).tolist()
        kelvin_per_count = NOMINAL_SPAN_K / (high - low + 1e-6)
        at_zero = NOMINAL_AIR_K - kelvin_per_count * (high if high - middle > middle - low else low)
        profile = load_shipped_profile("lwir-filtered")
        calibration = Calibration(profile, kelvin_per_count, at_zero, NOMINAL_AIR_K)
    if m_per_px is None:
        # The crop need not be true to size, only in proportion to the range.
        view_m = NOMINAL_VIEW_PER_RANGE * range_m if range_m else NOMINAL_VIEW_CROPS * CROP_M
        m_per_px = view_m / view.grid.frame_size[0]
    return Scale(calibration, m_per_px)
