"""Move points: a sketch that starts from the data on screen. A sketch is stored in the address."""

from typing import Any

import numpy as np

from orthofit.components.blocks import Action, Block, Text
from orthofit.components.formatting import count_decimals, format_count
from orthofit.core.source_settings import MAX_SKETCH_POINTS
from orthofit.fitting.arrays import Matrix

from .compute import LinesResult
from .settings import LinesSettings

MAX_COPIED_POINTS = MAX_SKETCH_POINTS // 2  # which leaves capacity for new ones
MAX_COORDINATE = 1e12
SKETCH_HELP = (
    "Drag a point, tap an empty spot to add one, or tap a point to remove it. By keyboard: Space "
    "picks the next point, arrows move it, A adds and Delete removes. Clear leaves two points."
)


def build_sketch_buttons(result: LinesResult, settings: LinesSettings) -> list[Action]:
    """Return Move points, and Clear during a sketch."""
    if settings.data != "sketch":
        # The values of someone's file enter the address only with their consent.
        is_private = settings.data == "file"
        change = {"confirm_sketch": not settings.confirm_sketch}
        return [
            Action(
                "Move points",
                change if is_private else _start_sketch(result, settings),
                pressed=False,
            )
        ]
    source = settings.sketch_source or ("example" if settings.example else "generate")
    values = result.inputs.values
    corners = _round_points(np.array([values.min(axis=0), values.max(axis=0)]))
    clear = {"points": corners, "sampled_from": 0, "exclude": [], "swap": False}
    return [
        Action("Clear", clear),
        Action("Move points", {"data": source, "points": []}, pressed=True),
    ]


def describe_sketch(result: LinesResult, settings: LinesSettings, is_editable: bool) -> list[Block]:
    """Return the request for consent before a sketch, or the help during one."""
    if settings.data == "file" and settings.confirm_sketch:
        count = result.comparison.n
        rows = format_count(count, "point")
        copied = (
            rows if count <= MAX_COPIED_POINTS else f"a sample of {MAX_COPIED_POINTS} of {rows}"
        )
        actions = [
            Action("Copy and move", _start_sketch(result, settings)),
            Action("Cancel", {"confirm_sketch": False}),
        ]
        text = (
            f"Moving points copies {copied} of your file into this page's address, where anyone "
            "who gets the link can read them. The file itself is not changed."
        )
        return [Text(text, "note", actions)]
    if not is_editable:
        return []
    origin = (
        f"Started from a random sample of {MAX_COPIED_POINTS} of {settings.sampled_from:,} points. "
    )
    return [Text(origin + SKETCH_HELP if settings.sampled_from else SKETCH_HELP, "aside")]


def _start_sketch(result: LinesResult, settings: LinesSettings) -> dict[str, Any]:
    """Return the change that copies the points as they are drawn, or a seeded sample of them."""
    points, count = result.sample.used_points, result.comparison.n
    if count > MAX_COPIED_POINTS:
        points = points[np.sort(np.random.default_rng(0).choice(count, MAX_COPIED_POINTS, False))]
    if (largest := np.abs(points).max()) > MAX_COORDINATE:
        points = points / 10.0 ** np.ceil(np.log10(largest / MAX_COORDINATE))
    return {
        "data": "sketch",
        "points": _round_points(points),
        "sketch_source": settings.data,
        "sampled_from": count if count > MAX_COPIED_POINTS else 0,
        "panels": False,
        "swap": False,
    }


def _round_points(points: Matrix) -> list[float]:
    """Return x, y, x, y… with four digits of each axis's range."""
    columns = [values.round(count_decimals(float(np.ptp(values))) + 3) for values in points.T]
    return np.column_stack(columns).ravel().tolist()
