"""The ranges that a scenario is drawn from. A range with equal ends fixes the value."""

from dataclasses import dataclass

from gasleak_ros.simulate.randomness import Span


@dataclass(frozen=True)
class Conditions:
    """The defaults are the reference conditions, under which the product's targets are set."""

    width: int = 640
    height: int = 512
    fps: float = 30.0
    bits: int = 16
    camera: str = "lwir-filtered"
    leaks: int = 1
    speed_m_s: float = 0.0
    halt_s: Span | None = None  # when a driving robot stands
    pan_deg_s: float = 0.0  # the peak rate at which the robot swings to and fro
    rate_lpm: Span = (1.9, 16)
    range_m: Span = (1.2, 3.5)
    contrast_k: Span = (3, 10)  # wall minus air
    either_sign: bool = True  # of that contrast
    opening_mm: Span = (4, 25)
    draught_m_s: Span = (0, 1)
    lens_mm: Span = (9, 19)  # on a sensor 7.68 mm wide, whatever the number of pixels
    noise_mk: Span = (20, 50)
    vibration_mrad: Span = (0, 2)
    hole_within: float = 0.7  # the middle share of the view; above 1 it may lie outside
    shutter_chance: float = 0.2  # that the first freeze starts within five seconds
    lossy_chance: float = 0.5  # that 8-bit frames went through a codec
    distractors: int = 0
    steam_vents: int = 0  # besides those among the distractors
    distractors_aside_m: float = 0.0  # how far along the way they may lie from the view
    outdoors: bool = False
    bare: bool = False  # with no pipework at all
    exact_lpm: tuple[float, ...] = ()  # each hole's rate, in place of the drawn one; 0 seals it
    take: int = 0  # another recording of the same place
