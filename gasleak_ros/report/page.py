"""report.html: one page with its pictures inside."""

import base64
from importlib.resources import files

import cv2
import jinja2
import numpy as np

from gasleak_ros.analysis import Analysis
from gasleak_ros.report.drawing import draw_enhanced, draw_still, label

# Below this share of clear view, finding nothing is not reassuring.
MOSTLY_CLEAR = 0.8


def verdict(analysis: Analysis) -> tuple[str, str]:
    """A tone (alarm, doubt or clear) and one sentence."""
    count, clear = len(analysis.leaks), analysis.clear_share
    part = "" if analysis.complete else " in the part that could be read"
    if count:
        return "alarm", f"{count} leak{'s' * (count > 1)} found{part}"
    if clear is None:
        return "doubt", f"No leak seen{part}, but it is not known whether this camera could see one"
    if clear < MOSTLY_CLEAR:
        return "doubt", f"No leak seen{part}, but the camera was blind {1 - clear:.0%} of the time"
    return "clear" if analysis.complete else "doubt", f"No leak found{part}"


def _data_url(image: np.ndarray) -> str:
    jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 88])[1]
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.tobytes()).decode()


def render_page(analysis: Analysis, title: str) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["still"] = lambda leak: _data_url(draw_still(leak.picture, label(leak)))
    environment.filters["enhanced"] = lambda crop: _data_url(draw_enhanced(crop))
    template = files("gasleak_ros.report").joinpath("report.html").read_text("utf-8")
    tone, sentence = verdict(analysis)
    return environment.from_string(template).render(
        analysis=analysis, title=title, tone=tone, verdict=sentence
    )
