"""The true gas in a grader's crop. Learning to map it teaches far more than a rate alone can."""

import numpy as np

from gasleak_ros.camera.lens import Lens
from gasleak_ros.grade.crop import CROP_M, CROP_PX, MEMORY_S
from gasleak_ros.locate.pose import Pose
from gasleak_ros.simulate.column import render_column_ppm_m
from gasleak_ros.simulate.plume import Plume

MAP_PX = CROP_PX // 2
SAMPLES = 8
TYPICAL_COLUMN_PPM_M = 300.0
TYPICAL_SPEED_M_S = 0.5


def gas_maps(plume: Plume, eye: Pose, centre_m: np.ndarray, time_s: float) -> np.ndarray:
    """The recent mean column, and column times speed: (2, MAP_PX, MAP_PX), compressed.

    `centre_m` is the crop's middle in the optical frame.
    """
    focal_px, middle = MAP_PX / CROP_M * centre_m[2], (MAP_PX - 1) / 2
    cx, cy = middle - focal_px * centre_m[:2] / centre_m[2]
    moments = [plume.puffs(t) for t in np.linspace(time_s - MEMORY_S, time_s, SAMPLES)]
    xyz_m, sigma_m, volume_m3, age_s = (
        np.concatenate([getattr(puffs, name) for puffs in moments])
        for name in ("xyz_m", "sigma_m", "volume_m3", "age_s")
    )
    across_m_s = np.linalg.norm(plume.mean_velocity_m_s(age_s) @ eye.rotation[:, :2], axis=1)
    layers = np.column_stack([volume_m3, volume_m3 * across_m_s / TYPICAL_SPEED_M_S]) / SAMPLES
    lens = Lens(MAP_PX, MAP_PX, focal_px, focal_px, cx, cy)
    column = render_column_ppm_m(lens, eye.inverse().apply(xyz_m), sigma_m, layers)
    return np.arcsinh(column / TYPICAL_COLUMN_PPM_M).astype(np.float16)
