"""report.html: one page with its pictures and clips inside."""

import base64
import json
from importlib.resources import files
from typing import Any

import jinja2

from gasleak_ros.report.plan import draw_plan
from gasleak_ros.store import evidence
from gasleak_ros.store.changes import changes
from gasleak_ros.store.register import ACTIVE, Register, date

# Below this share of clear view, finding nothing is not reassuring.
MOSTLY_CLEAR = 0.8
# Past this many leaks the rest are only listed, so that the page still opens.
MAX_DETAILED = 100
MEDIA_TYPES = {"jpg": "image/jpeg", "mp4": "video/mp4"}


class _KeysFirst(jinja2.Environment):
    """In plain Jinja, `stretch.clear` is the dictionary's method, and so always true."""

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self.getitem(obj, attribute)


def verdict(leaks: int, patrol: dict[str, Any], noun: str = "found") -> tuple[str, str]:
    """A tone (alarm, doubt or clear) and one sentence."""
    part = "" if patrol["complete"] else " in the part that was examined"
    if leaks:
        return "alarm", f"{leaks} leak{'s' * (leaks > 1)} {noun}{part * (noun == 'found')}"
    if count := patrol.get("undecided"):
        suspicions = f"{count} suspicion{'s' * (count > 1)}"
        return "doubt", f"No leak confirmed{part}, but {suspicions} could not be ruled out"
    if patrol["coverage"] is None:
        return "doubt", f"No leak seen{part}, but it is not known whether this camera could see one"
    if patrol["coverage"]["clear"] < MOSTLY_CLEAR:
        blind = patrol["coverage"]["blind"]
        return "doubt", f"No leak seen{part}, but the camera was blind {blind:.0%} of the time"
    return "clear" if patrol["complete"] else "doubt", f"No leak {noun}{part}"


def _detailed(register: Register, leak: dict[str, Any]) -> dict[str, Any]:
    media = {
        kind: f"data:{MEDIA_TYPES[kind[-3:]]};base64,{base64.b64encode(data).decode()}"
        for kind, data in evidence.fetch(register, leak["id"], leak["patrol"]).items()
    }
    return leak | register.history(leak["id"]) | {"media": media}


def render_page(register: Register, patrol_id: int | None = None) -> str:
    """The page of one patrol or, with none given, of the whole register."""
    query = "SELECT * FROM patrols WHERE coalesce(id = ?, summary != '{}') ORDER BY id DESC LIMIT 1"
    row = next(iter(register.rows(query, patrol_id)), None)
    leaks = register.leaks(patrol_id)
    context: dict[str, Any] = {"patrol": None, "changes": None, "plan": None}
    patrol = {"complete": True, "coverage": None}
    if row:
        patrol = json.loads(row["summary"]) | {"started": date(row["started_ns"])}
        first = not register.rows("SELECT 1 FROM patrols WHERE id < ?", row["id"])
        waypoints = register.rows(
            "SELECT * FROM waypoints WHERE patrol = ? ORDER BY time_s", row["id"]
        )
        context = {
            "patrol": patrol,
            "changes": None if first else changes(register, row["id"]),
            "plan": draw_plan(waypoints, leaks),
        }
    active = [leak for leak in leaks if leak["state"] in ACTIVE]
    tone, sentence = (
        verdict(len(leaks), patrol) if patrol_id else verdict(len(active), patrol, "open")
    )
    template = files("gasleak_ros.report").joinpath("report.html").read_text("utf-8")
    environment = _KeysFirst(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["when"] = lambda text: text.replace("T", " ")[:16] + " UTC"
    return environment.from_string(template).render(
        context,
        whole_register=patrol_id is None,
        tone=tone,
        verdict=sentence,
        leaks=leaks,
        detailed=[_detailed(register, leak) for leak in leaks[:MAX_DETAILED]],
    )
