"""The 3-D box: where values are drawn, how its axes are labelled, and where the camera goes."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from orthofit.components.blocks import Figure
from orthofit.components.formatting import count_decimals, format_fixed
from orthofit.fitting.arrays import Matrix, Vector

from .base import MAX_ASPECT_RATIO, Trace, build_figure, draw_path, escape_scene_label, get_colour
from .solids import orthonormalize_rows

CAMERA_DISTANCE = (
    2.55  # camera distance, in half-diagonals of the box; the page refits it to the chart
)
MIN_SIDE_RATIO = 0.3  # no side of the box is shorter than this share of the longest

_AZIMUTHS, _ELEVATIONS = np.meshgrid(
    np.radians(np.arange(-60, 300, 4)), np.radians([12, 20, 28, 38])
)
_DIRECTIONS = np.dstack(
    [
        np.cos(_AZIMUTHS) * np.cos(_ELEVATIONS),
        np.sin(_AZIMUTHS) * np.cos(_ELEVATIONS),
        np.sin(_ELEVATIONS),
    ]
)
_DIRECTIONS = _DIRECTIONS.reshape(-1, 3)
# Other things being equal, look from 20° up, from the south-east, and not straight down an axis.
_BASE_COSTS = (
    np.abs(_ELEVATIONS - np.radians(20)) * 0.5
    + 0.08 * (1 - np.cos(_AZIMUTHS + np.radians(55)))
    + 0.25 * np.cos(2 * _AZIMUTHS) ** 8
).ravel()
# Plotly rebuilds its axes, shaders and all, whenever the extent of the data changes. Two far
# points with a gap between them draw nothing, and hold that extent still.
_ANCHORS = draw_path(np.outer([-4, np.nan, 4], np.ones(3)), "grid", 1)


@dataclass(frozen=True)
class Frame3D:
    """Maps values to small numbers around 0, since WebGL holds only seven digits."""

    origin: Vector  # (3,) the value drawn at 0
    size: Vector  # (3,) the change in value that is drawn as 1
    half: Vector  # (3,) the box reaches at least this far, as drawn
    zero: Vector  # (3,) the value that ticks call 0
    step: Vector  # (3,) the change in value that ticks call 1
    stretched: bool

    @classmethod
    def from_bounds(
        cls, low: Vector, high: Vector, standard: tuple[Vector, Vector] | None, equal: bool
    ) -> "Frame3D":
        """Fit a box to these bounds. `standard` is a (mean, SD) in whose units to draw."""
        zero, step = standard or (np.zeros(3), np.ones(3))
        half = (high / 2 - low / 2) / step
        _, middle, longest = np.sort(half)
        stretched = bool(not equal and middle > 0 and longest > MAX_ASPECT_RATIO * middle)
        size = np.where(half > 0, half, middle) if stretched else np.full(3, longest or 1.0)
        return cls(low / 2 + high / 2, size * step, half / size, zero, step, stretched)

    def transform_points(self, points: Matrix) -> Matrix:
        """Return (m, 3) `points` in drawn coordinates."""
        return (points - self.origin) / self.size

    def build_figure(
        self,
        traces: list[Trace],
        extent: Matrix,
        titles: list[str],
        centre: Vector,
        basis: Matrix,
    ) -> Figure:
        """Return a scene that holds the drawn `extent`, with cameras for the flat of `basis`."""
        columns = np.ascontiguousarray(extent.T)  # reducing rows of 3 is ten times slower
        low = np.minimum(columns.min(axis=1), -self.half)
        high = np.maximum(columns.max(axis=1), self.half)
        middle = (low + high) / 2
        half = np.maximum(high - middle, MIN_SIDE_RATIO * (high - middle).max()) * 1.04
        diagonal = math.hypot(*half)
        sides = (2 * half / diagonal).tolist()
        scene: dict[str, Any] = {
            "aspectmode": "manual",
            "aspectratio": dict(zip("xyz", sides, strict=True)),
            "dragmode": "turntable",
        }
        starts, ends, max_half_side = (
            (middle - half).tolist(),
            (middle + half).tolist(),
            float(half.max()),
        )
        slopes = (self.size / self.step).tolist()
        origins = ((self.origin - self.zero) / self.step).tolist()
        for i, name in enumerate("xyz"):
            bounds = starts[i], ends[i]
            scene[f"{name}axis"] = _build_axis(
                titles[i], bounds, slopes[i], origins[i], max_half_side
            )
        cameras = _build_cameras((centre - middle) / diagonal, basis)
        translucent_last = sorted([*traces, _ANCHORS], key=lambda trace: trace["type"] == "mesh3d")
        return build_figure(
            translucent_last,
            scene=scene | {"camera": cameras["reset"]},
            margin={"l": 0, "r": 0, "t": 0, "b": 0},
            meta={"cameras": cameras},
        )


@lru_cache(maxsize=64)  # Under a slider, the axes mostly stay as they are.
def _build_axis(
    title: str, bounds: tuple[float, float], slope: float, origin: float, max_half_side: float
) -> dict[str, Any]:
    """Return an axis on which a coordinate p is labelled origin + slope × p."""
    spacing, span = _round_up(max_half_side * slope / 2.6), (bounds[1] - bounds[0]) * slope
    spacing = spacing if 2 * spacing < span else _round_up(span / 5)  # A scale needs two ticks.
    first, last = ((origin + slope * end) / spacing for end in bounds)
    ticks = [k * spacing for k in range(math.ceil(first), math.floor(last) + 1)]
    decimals = count_decimals(spacing)
    return {
        "range": bounds,
        "title": {
            "text": escape_scene_label(title, 30),
            "font": {"color": get_colour("ink"), "size": 14},
        },
        "tickvals": [(tick - origin) / slope for tick in ticks],
        "ticktext": [format_fixed(tick, decimals).replace(",", "") for tick in ticks],
        "tickfont": {"size": 12},
        "gridcolor": get_colour("grid"),
        "gridwidth": 2,
        "zeroline": False,
        "showspikes": False,
        "showbackground": False,
    }


def _round_up(step: float) -> float:
    power = 10.0 ** math.floor(math.log10(step))
    return next(k * power for k in (1, 2, 5, 10) if k * power >= step * (1 - 1e-9))


def _build_cameras(centre: Vector, basis: Matrix) -> dict[str, dict[str, Any]]:
    """Return the opening, edge-on and face-on cameras for a drawn, orthonormal basis."""
    along = np.abs(_DIRECTIONS @ basis[0])
    if len(basis) == 1:
        opening = _DIRECTIONS[np.argmin(_BASE_COSTS + np.abs(along - 0.3))]
        edge, face = orthonormalize_rows(np.array([basis[0], opening]))
    else:
        normal = np.array(_compute_cross_product(*basis.tolist()))
        # About 20° off the plane shows its face and both of its sides at once.
        cost = 3 * np.abs(np.abs(_DIRECTIONS @ normal) - 0.36) + 0.35 * along
        opening = _DIRECTIONS[np.argmin(_BASE_COSTS + cost)]
        edge, face = orthonormalize_rows(np.array([normal, opening]))[1], normal
    return {
        "reset": _build_camera(np.array([0, 0, -0.14]), opening),
        "edge": _build_camera(centre, edge if edge @ opening >= 0 else -edge),
        "face": _build_camera(centre, face if face @ opening >= 0 else -face),
    }


def _compute_cross_product(a: list[float], b: list[float]) -> list[float]:
    return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]


def _build_camera(centre: Vector, direction: Vector) -> dict[str, Any]:
    (x, y, z), (east, north, up) = centre.tolist(), direction.tolist()
    north -= 1e-3 * (abs(up) > 1 - 1e-8)  # A turntable has no bearing when it looks straight down.
    return {
        "eye": {
            "x": x + CAMERA_DISTANCE * east,
            "y": y + CAMERA_DISTANCE * north,
            "z": z + CAMERA_DISTANCE * up,
        },
        "center": {"x": x, "y": y, "z": z},
        "up": {"x": 0, "y": 0, "z": 1},
        "projection": {"type": "perspective"},
    }
