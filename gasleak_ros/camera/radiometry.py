"""Whether counts can be read as temperatures, and how they compare with the air's."""

from dataclasses import dataclass

import numpy as np

from gasleak_ros.camera.frame import Frame
from gasleak_ros.camera.profile import ZERO_CELSIUS_K, CameraProfile, load_profile
from gasleak_ros.settings import Settings

# Even a clear sky leaves most of a view nearer the air's temperature than this.
PLAUSIBLE_CONTRAST_K = 60.0
PLAUSIBLE_AIR_C = (-60, 80)


@dataclass(frozen=True)
class AirTemperature:
    celsius: float


@dataclass(frozen=True)
class Calibration:
    profile: CameraProfile
    kelvin_per_count: float
    kelvin_at_zero: float
    air_k: float

    def above_air_k(self, counts: np.ndarray) -> np.ndarray:
        return counts * self.kelvin_per_count + float(self.kelvin_at_zero - self.air_k)


class Radiometry:
    """Settings win over what sensors and recordings say."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.profile = load_profile(settings.camera) if settings.camera else None
        self._air_c = settings.air_temp_c

    def add(self, news: AirTemperature | CameraProfile) -> None:
        if isinstance(news, CameraProfile):
            self.profile = self.profile if self._settings.camera else news
        elif self._settings.air_temp_c is None:
            low, high = PLAUSIBLE_AIR_C
            self._air_c = news.celsius if low <= news.celsius <= high else None

    def calibration(self, frame: Frame) -> Calibration | str:
        """The calibration, or all that stands in its way."""
        profile, lacks = self.profile, []
        scale = profile.kelvin_scale(frame.pixels.dtype) if profile else None
        if profile is None:
            lacks.append("no camera profile (give camera)")
        if frame.pixels.dtype == np.uint8:
            lacks.append("8-bit images carry no temperatures")
        elif profile and scale is None:
            lacks.append(f"the profile '{profile.name}' gives no temperature scale")
        if self._air_c is None:
            lacks.append("no air temperature (give a thermometer or air_temp_c)")
        if not frame.timed:
            lacks.append("no frame rate (give --fps)")
        if lacks or profile is None or scale is None or self._air_c is None:
            return "; ".join(lacks)
        calibration = Calibration(profile, *scale, self._air_c + ZERO_CELSIUS_K)
        contrast_k = float(np.median(calibration.above_air_k(frame.pixels[::16, ::16])))
        if abs(contrast_k) > PLAUSIBLE_CONTRAST_K:
            scene_c = self._air_c + contrast_k
            return (
                f"the profile '{profile.name}' puts the scene near {scene_c:.0f} °C "
                f"in air at {self._air_c:.0f} °C, so it is not this camera's"
            )
        return calibration
