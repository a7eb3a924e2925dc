"""The one theme, and the pieces that every figure is built from.

Figures are plain dicts with typed arrays, because `go.Figure` costs more than the fit does.
Colours name CSS variables, which the browser looks up as it draws.
"""

import html
from binascii import b2a_base64
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from orthofit.components.blocks import Figure
from orthofit.fitting.arrays import Matrix

Trace = dict[str, Any]
GROUP_COLOURS = 10


def get_colour(name: str) -> str:
    """Return the reference to the theme's CSS variable `name`."""
    return f"var(--{name})"


def get_group_colour(index: int) -> str:
    """Return the name of the theme's colour for group `index`. The colours repeat."""
    return f"group{index % GROUP_COLOURS + 1}"


def escape_label(text: str, max_length: int = 60) -> str:
    """Return users' text so that plotly shows it as typed, not as HTML or a template."""
    return html.escape(_truncate_text(text, max_length), quote=False).replace("%", "&#37;")


def escape_scene_label(text: str, max_length: int) -> str:
    """The same for text drawn inside a 3-D scene, which knows a few tags but no entities."""
    return _truncate_text(text, max_length).replace("<", "<\N{ZERO WIDTH NON-JOINER}")


def _truncate_text(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def encode_array(values: ArrayLike, dtype: str = "f8") -> dict[str, str]:
    """Return `values` in plotly's base64 form of a typed array."""
    array = np.asarray(values, dtype="<" + dtype)
    encoded = {"dtype": dtype, "bdata": b2a_base64(array.tobytes(), newline=False).decode()}
    return encoded | {"shape": ",".join(map(str, array.shape))} if array.ndim > 1 else encoded


def build_coordinates(points: Matrix) -> Trace:
    """Return the type and coordinates of a trace through (m, 2) or (m, 3) points."""
    if points.shape[1] == 2:
        return {"type": "scatter", "x": encode_array(points[:, 0]), "y": encode_array(points[:, 1])}
    x, y, z = (encode_array(column, "f4") for column in points.T.astype("f4"))
    return {"type": "scatter3d", "x": x, "y": y, "z": z}


def draw_markers(
    points: Matrix, colour: str, size: float, symbol: str = "circle", **options: Any
) -> Trace:
    """Return markers without hover labels at (m, 2) or (m, 3) `points`."""
    marker = {"color": get_colour(colour), "size": size, "symbol": symbol}
    return (
        build_coordinates(points)
        | {"mode": "markers", "marker": marker, "hoverinfo": "skip"}
        | options
    )


def draw_path(
    points: Matrix, colour: str, width: float = 2, dash: str = "solid", **options: Any
) -> Trace:
    """Return a line through (m, 2) or (m, 3) `points`, with a gap at each row of NaN."""
    line = {"color": get_colour(colour), "width": width, "dash": dash}
    return (
        build_coordinates(points) | {"mode": "lines", "line": line, "hoverinfo": "skip"} | options
    )


def join_segments(starts: Matrix, ends: Matrix) -> Matrix:
    """Return segments from (m, p) starts to (m, p) ends as one path with gaps."""
    points = np.full((len(starts), 3, starts.shape[1]), np.nan)
    points[:, 0], points[:, 1] = starts, ends
    return points.reshape(-1, starts.shape[1])


def draw_curve(
    x: ArrayLike, y: ArrayLike, colour: str, name: str, width: float = 2, **options: Any
) -> Trace:
    """Return a named line whose values show on hover."""
    hover = {"hoverinfo": "all", "hovertemplate": escape_label(name) + ": %{y:.4~g}<extra></extra>"}
    return draw_path(np.column_stack([x, y]), colour, width) | hover | options


def draw_bars(x: ArrayLike, y: ArrayLike, colours: str | list[str], **options: Any) -> Trace:
    """Return bars in one colour, or in one for each bar."""
    fill = (
        get_colour(colours)
        if isinstance(colours, str)
        else [get_colour(colour) for colour in colours]
    )
    marker = {"color": fill, "line": {"width": 0}}
    return {"type": "bar", "x": encode_array(x), "y": encode_array(y), "marker": marker} | options


def build_axis(title: str = "", **options: Any) -> dict[str, Any]:
    """Return a 2-D axis in the theme's style."""
    font = {"color": get_colour("ink"), "size": 13}
    return {
        "title": {"text": escape_label(title), "font": font, "standoff": 10},
        "gridcolor": get_colour("grid"),
        "zeroline": False,
        "automargin": True,
        "exponentformat": "e",
        "minexponent": 7,
    } | options


def draw_reference_line(
    value: float, direction: str, colour: str = "muted", dash: str = "dash"
) -> dict[str, Any]:
    """Return a layout shape: a line across the plot where `direction` ("x" or "y") is `value`."""
    other = "y" if direction == "x" else "x"
    return {
        "type": "line",
        f"{direction}0": value,
        f"{direction}1": value,
        f"{other}ref": "paper",
        f"{other}0": 0,
        f"{other}1": 1,
        "line": {"color": get_colour(colour), "width": 1.5, "dash": dash},
    }


def build_figure(traces: list[Trace], **layout: Any) -> Figure:
    """Return a figure of `traces`, with `layout` over the theme's."""
    theme = {
        "font": {"color": get_colour("muted"), "size": 12, "family": get_colour("font")},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 56, "r": 12, "t": 10, "b": 44},
        "showlegend": False,
        "dragmode": False,
        "hovermode": "closest",
        "hoverlabel": {
            "bgcolor": get_colour("paper"),
            "bordercolor": get_colour("muted"),
            "font": {"color": get_colour("ink"), "size": 13},
        },
    }
    return {"data": traces, "layout": theme | layout}


# Beyond this ratio of its two longest sides, a cloud on equal axes is a needle.
MAX_ASPECT_RATIO = 8


def select_evenly(count: int, limit: int) -> list[int]:
    """Return at most `limit` evenly spaced indices below `count`."""
    return np.linspace(0, count - 1, min(count, limit)).round().astype(int).tolist()
