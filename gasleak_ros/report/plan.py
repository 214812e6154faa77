"""Lays the route and its leaks out for the report's plan."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

WIDTH = 800.0
MAX_HEIGHT = 500.0
MARGIN = 55.0
MIN_EXTENT_M = 4.0


def draw_plan(waypoints: Sequence[Any], leaks: list[dict[str, Any]]) -> dict[str, Any] | None:
    """Coordinates on the page, turned so that the tunnel runs across it."""
    if not waypoints:
        return None
    frame = waypoints[-1]["frame"]
    waypoints = [one for one in waypoints if one["frame"] == frame]
    placed = [leak for leak in leaks if leak["position"] and leak["position"]["frame"] == frame]
    route_m = np.array([(one["x"], one["y"]) for one in waypoints])
    points_m = np.vstack([route_m, *(leak["position"]["xyz"][:2] for leak in placed)])

    along = route_m[np.argmax(np.linalg.norm(route_m - route_m[0], axis=1))] - route_m[0]
    angle = math.atan2(along[1], along[0])
    turn = np.array([[math.cos(angle), math.sin(angle)], [math.sin(angle), -math.cos(angle)]])
    points = points_m @ turn.T
    extent = np.maximum(np.ptp(points, axis=0), (MIN_EXTENT_M, 0.1))
    per_m = float(np.min((np.array([WIDTH, MAX_HEIGHT]) - 2 * MARGIN) / extent))
    height = extent[1] * per_m + 2 * MARGIN + 20
    middle = (points.min(0) + points.max(0)) / 2
    points = ((points - middle) * per_m + (WIDTH / 2, height / 2 - 10)).round(1).tolist()

    stretches = []
    for clear, group in itertools.groupby(range(len(waypoints)), lambda i: waypoints[i]["clear"]):
        indices = list(group)
        start, end = indices[0], min(indices[-1] + 1, len(waypoints) - 1)
        line = " ".join(f"{x},{y}" for x, y in [*points[start : end + 1], points[end]])
        metres = waypoints[start]["distance_m"], waypoints[end]["distance_m"]
        stretches.append({"clear": clear, "line": line, "metres": metres})
    bar_m = 10 ** math.floor(math.log10(WIDTH / 3 / per_m))
    return {
        "frame": frame,
        "size": (WIDTH, round(height)),
        "start": points[0],
        "stretches": stretches,
        "leaks": list(zip(placed, points[len(waypoints) :], strict=True)),
        "bar_m": bar_m,
        "bar": round(bar_m * per_m, 1),
        "x_axis_deg": round(math.degrees(angle)),
    }
