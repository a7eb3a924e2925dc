"""An equal-area stereonet of the lower hemisphere, as a figure and as an SVG file."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from orthofit.components.assets import ASSET_DIRECTORY
from orthofit.components.blocks import Figure
from orthofit.fitting.arrays import Matrix, Vector

from .base import build_figure, draw_markers, draw_path, escape_label, get_colour

MAX_GREAT_CIRCLES = 40  # of single planes; those of means are always drawn
GRID_DEGREES = 10
SVG_RADIUS = 240
CARDINAL_POINTS = {"N": (0, 1.12), "E": (1.12, 0), "S": (0, -1.12), "W": (-1.12, 0)}

_GAP = np.full((1, 2), np.nan)


@dataclass(frozen=True, eq=False)
class Pole:
    """An orientation on the net. Vectors are in east, north and up, with either sign.

    Attributes
    ----------
    vector : ndarray of shape (3,)
        The unit normal of a plane, or the unit direction of a line.
    colour : str
        A colour variable of the theme.
    rim : ndarray of shape (m, 3), optional
        Unit vectors round its confidence cone.
    is_mean : bool
        Whether it is the mean of a set, which is drawn as an open diamond over its poles.
    is_line : bool
        Whether `vector` is a line, which has no great circle.
    change : mapping, optional
        The change to the settings that a click on it sends.
    """

    vector: Vector
    colour: str
    label: str
    rim: Matrix | None = None
    is_mean: bool = False
    is_line: bool = False
    change: Mapping[str, Any] | None = None


def project_directions(vectors: Matrix) -> Matrix:
    """Return the (m, 2) positions on a net of radius 1 of the lower ends of (m, 3) unit vectors.

    >>> project_directions(np.array([[0, 0, 1], [0, 1, 0], [0.8, 0, 0.6]])).round(4).tolist()
    [[0.0, 0.0], [0.0, 1.0], [-0.6325, 0.0]]
    """
    lower = np.where(vectors[:, 2:] > 1e-12, -vectors, vectors)
    return lower[:, :2] / np.sqrt(1 - lower[:, 2:]) + 0.0


def compute_great_circle(normal: Vector) -> Matrix:
    """Return the (m, 2) trace of a plane: an arc, or the primitive circle if it is horizontal."""
    horizontal = np.hypot(*normal[:2])
    if horizontal < 1e-9:
        return _compute_primitive()
    strike = np.array([-normal[1], normal[0], 0]) / horizontal
    down_dip = np.cross(strike, normal)
    angles = np.linspace(0, np.pi, 46)[:, None]
    down_dip = -down_dip if down_dip[2] > 0 else down_dip
    return project_directions(np.cos(angles) * strike + np.sin(angles) * down_dip)


def project_rim(rim: Matrix) -> Matrix:
    """Return a closed curve of (m, 3) directions, with a gap wherever it crosses the horizontal."""
    closed = np.vstack([rim, rim[:1]])
    crossings = np.flatnonzero(np.diff(closed[:, 2] > 1e-12)) + 1
    return np.insert(project_directions(closed), crossings, np.nan, axis=0)


def build_stereonet(poles: Sequence[Pole]) -> Figure:
    """Return the net with each pole, its great circle and its cone."""
    traces = [draw_path(path, colour, width) for path, colour, width in _list_paths(poles)]
    for is_mean in (False, True):
        if members := [pole for pole in poles if pole.is_mean == is_mean]:
            trace = draw_markers(
                project_directions(np.array([pole.vector for pole in members])),
                "ink",
                15 if is_mean else 9,
                "diamond-open" if is_mean else "circle",
                text=[escape_label(pole.label) for pole in members],
                hoverinfo="skip" if is_mean else "text",
            )
            trace["marker"] |= {
                "color": [get_colour("ink" if is_mean else pole.colour) for pole in members],
                "line": {"color": get_colour("paper"), "width": 2 if is_mean else 1},
            }
            if all(pole.change for pole in members):
                trace["meta"] = {"changes": [dict(pole.change or {}) for pole in members]}
            traces.append(trace)
    axis = {"range": [-1.2, 1.2], "visible": False, "fixedrange": True}
    return build_figure(
        traces,
        xaxis=axis,
        yaxis=axis | {"scaleanchor": "x"},
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        annotations=[
            {"text": text, "x": x, "y": y, "showarrow": False}
            for text, (x, y) in CARDINAL_POINTS.items()
        ],
    )


def render_stereonet_svg(poles: Sequence[Pole]) -> str:
    """Return the net of `build_stereonet` as an SVG document in the light theme."""
    colours, half = _load_light_colours(), round(1.22 * SVG_RADIUS)
    scale = np.array([SVG_RADIUS, -SVG_RADIUS])
    elements = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * half}" height="{2 * half}" '
        f'viewBox="{-half} {-half} {2 * half} {2 * half}" fill="none" font-family="sans-serif">',
        "<title>Equal-area stereonet, lower hemisphere</title>",
    ]
    for path, colour, width in _list_paths(poles):
        steps = "M" + " ".join(f"{x:.2f},{y:.2f}" for x, y in path * scale)
        steps = steps.removesuffix(" nan,nan").replace("nan,nan ", "M")
        elements.append(f'<path d="{steps}" stroke="{colours[colour]}" stroke-width="{width}"/>')
    for pole in sorted(poles, key=lambda pole: pole.is_mean):
        x, y = project_directions(pole.vector[None])[0] * scale
        colour = colours["ink" if pole.is_mean else pole.colour]
        label = "".join(filter(str.isprintable, pole.label))
        title = f"<title>{html.escape(label)}</title>"
        elements.append(
            f'<path d="M{x:.2f},{y - 10:.2f}l10,10 -10,10 -10,-10z" stroke="{colour}" '
            f'stroke-width="2">{title}</path>'
            if pole.is_mean
            else f'<circle cx="{x:.2f}" cy="{y:.2f}" r="4.5" fill="{colour}">{title}</circle>'
        )
    elements += [
        f'<text x="{x * SVG_RADIUS:.0f}" y="{5 - y * SVG_RADIUS:.0f}" text-anchor="middle" '
        f'fill="{colours["ink"]}">{text}</text>'
        for text, (x, y) in CARDINAL_POINTS.items()
    ]
    return "\n".join([*elements, "</svg>\n"])


def _list_paths(poles: Sequence[Pole]) -> list[tuple[Matrix, str, float]]:
    """Return the net's lines from back to front, joined by colour and width."""
    curves: dict[tuple[str, float], list[Matrix]] = {
        ("grid", 1): list(_compute_grid()),
        ("muted", 1.5): [_compute_primitive()],
    }
    for index, pole in enumerate(poles):
        if not pole.is_line and (pole.is_mean or index < MAX_GREAT_CIRCLES):
            style = (pole.colour, 2.5 if pole.is_mean else 1)
            curves.setdefault(style, []).append(compute_great_circle(pole.vector))
        if pole.rim is not None:
            curves.setdefault((pole.colour, 1), []).append(project_rim(pole.rim))
    return [
        (np.vstack([part for curve in parts for part in (curve, _GAP)]), *style)
        for style, parts in curves.items()
    ]


@cache
def _compute_primitive() -> Matrix:
    angles = np.linspace(0, 2 * np.pi, 121)
    return np.column_stack([np.sin(angles), np.cos(angles)])


@cache
def _compute_grid() -> tuple[Matrix, ...]:
    """Return the meridians and the parallels of a Schmidt net, whose axis points north."""
    lines = np.radians(np.arange(GRID_DEGREES, 180, GRID_DEGREES))[:, None]
    along = np.linspace(0, np.pi, 31)
    return tuple(
        project_directions(curve)
        for colatitude, longitude in (
            np.broadcast_arrays(along, lines),
            np.broadcast_arrays(lines, along),
        )
        for curve in np.dstack(
            [
                np.sin(colatitude) * np.cos(longitude),
                np.cos(colatitude),
                -np.sin(colatitude) * np.sin(longitude),
            ]
        )
    )


@cache
def _load_light_colours() -> dict[str, str]:
    """Return the theme's colour variables. The light theme declares each first."""
    text = (ASSET_DIRECTORY / "theme.css").read_text(encoding="utf-8")
    return dict(reversed(re.findall(r"--(\w+): (#[0-9a-f]{6})", text)))
