"""Planes, lines, cones and ellipsoids in the 3-D scene, all in drawn coordinates."""

import numpy as np

from orthofit.fitting.arrays import Matrix, Vector, normalize_vector

from .base import Trace, build_coordinates, draw_path, get_colour, join_segments

# The traces of a solid, and points that the box must hold to show it.
Solid = tuple[list[Trace], Matrix]
# A unit square, and the lines that cut it into 8 × 8 cells.
_CORNERS = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
_STEPS = np.linspace(0, 1, 9)[:, None]
_GRID = np.vstack(
    [join_segments(_STEPS * along, _STEPS * along + along[::-1]) for along in np.eye(2)]
)


def orthonormalize_rows(spanning: Matrix) -> Matrix:
    """Return an orthonormal basis for one or two rows, whose first keeps its direction."""
    first = normalize_vector(spanning[0])
    return np.array(
        [first, *(normalize_vector(row - (row @ first) * first) for row in spanning[1:])]
    )


def draw_mesh(vertices: Matrix, triangles: list[list[int]], colour: str, opacity: float) -> Trace:
    """Return a translucent surface of `triangles`, which index the (m, 3) `vertices`."""
    # Without explicit triangles, plotly triangulates from above and loses a vertical plane.
    return (
        build_coordinates(vertices)
        | dict(zip("ijk", map(list, zip(*triangles, strict=True)), strict=True))
        | {"type": "mesh3d", "color": get_colour(colour), "opacity": opacity, "hoverinfo": "skip"}
        | {"lighting": {"ambient": 1, "diffuse": 0, "specular": 0}}
    )


def draw_flat(projections: Matrix, centre: Vector, basis: Matrix, colour: str) -> Solid:
    """Return a line, or a gridded patch of plane, a little larger than the `projections`."""
    scores = (projections - centre) @ basis.T
    low, high = scores.min(axis=0), scores.max(axis=0)
    margin = 0.04 * (high - low).max()
    low, high = low - margin, high + margin
    if len(basis) == 1:
        ends = centre + np.array([low, high]) @ basis
        return [draw_path(ends, colour, 9)], ends
    start, sides = centre + low @ basis, (high - low)[:, None] * basis
    corners = start + _CORNERS @ sides
    grid = draw_path(start + _GRID @ sides, "mesh" if colour == "accent" else colour, 1.5)
    return [draw_mesh(corners, [[0, 1, 2], [0, 2, 3]], colour, 0.13), grid], corners


def draw_cone(apex: Vector, axis: Vector, rim: Matrix, length: float) -> Solid:
    """Return a cone from `apex` out along the (m, 3) `rim` directions, with its axis."""
    edge = apex + length * rim / np.linalg.norm(rim, axis=1, keepdims=True)
    m, tip = len(edge), apex + 1.1 * length * normalize_vector(axis)
    fan = [[m, i, (i + 1) % m] for i in range(m)]
    outline = np.vstack([edge, edge[:1], np.full(3, np.nan), apex, tip])
    traces = [draw_mesh(np.vstack([edge, apex]), fan, "cone", 0.3), draw_path(outline, "cone", 4)]
    return traces, np.vstack([edge, tip])


def draw_ellipsoid(centre: Vector, semiaxes: Matrix) -> Solid:
    """Return a wire ellipsoid with these (3, 3) semi-axes as rows, and its labelled axes."""
    angles = np.append(np.linspace(0, 2 * np.pi, 41), np.nan)
    cos, sin = np.cos(angles), np.sin(angles)
    rings = [
        np.column_stack([cos, sin * np.cos(a), sin * np.sin(a)]) for a in np.arange(4) * np.pi / 4
    ]
    rings += [
        np.column_stack([cos * 0 + np.sin(a), cos * np.cos(a), sin * np.cos(a)])
        for a in np.radians([-60, -30, 0, 30, 60])
    ]
    wire = centre + np.vstack(rings) @ semiaxes
    names = [text for i in (1, 2, 3) for text in ("", f"PC{i}", "")]
    axes = draw_path(
        join_segments(centre - semiaxes, centre + semiaxes), "ink", 5
    ) | build_text_style(names)
    return [draw_path(wire, "faint", 1.5), axes], wire[~np.isnan(wire[:, 0])]


def build_text_style(texts: list[str], colour: str = "ink") -> Trace:
    """Return the properties that label each point of a path with its entry of `texts`."""
    font = {"color": get_colour(colour), "size": 13}
    return {"mode": "lines+text", "text": texts, "textfont": font, "textposition": "top center"}
