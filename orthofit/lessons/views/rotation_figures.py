"""Figures of PCA done by hand, in two variables."""

import numpy as np

from orthofit.components.blocks import Figure
from orthofit.components.figures.base import (
    Trace,
    build_axis,
    build_figure,
    draw_curve,
    draw_markers,
    draw_path,
    draw_reference_line,
    get_colour,
)
from orthofit.components.figures.frame_2d import Frame2D
from orthofit.components.figures.solids import build_text_style
from orthofit.core.point_layers import draw_segments, get_marker_size
from orthofit.fitting.arrays import Matrix, Vector
from orthofit.fitting.pca import PCA


def to_unit_vector(degrees: float) -> Vector:
    """Return the (2,) unit vector at an angle from the x axis."""
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def get_component_axes(components: PCA) -> Matrix:
    """Return PC1 and PC2 as rows. PC2's sign makes the map to scores a rotation."""
    run, rise = components.components[0]
    return np.array([[run, rise], [-rise, run]])


def compute_rotation(components: PCA, fraction: float) -> Matrix:
    """Return the (2, 2) matrix that rotates row vectors a `fraction` of the way to their scores."""
    run, rise = components.components[0]
    angle = fraction * np.degrees(np.arctan2(rise, run))
    return np.column_stack([to_unit_vector(angle), to_unit_vector(angle + 90)])


def create_centred_frame(radius: float) -> Frame2D:
    """Return a square frame around the origin."""
    return Frame2D.from_bounds(np.full(2, -radius), np.full(2, radius))


def draw_scatter(
    frame: Frame2D, points: Matrix, titles: list[str], *underlays: Trace, small: bool = False
) -> Figure:
    """Return `points` over `underlays`, with the axes through the origin marked."""
    axes = [draw_reference_line(0, name, "faint", "solid") | {"layer": "below"} for name in "xy"]
    markers = draw_markers(points, "ink", get_marker_size(len(points)) - (3 if small else 1))
    return frame.build_figure([*underlays, markers], titles, small, shapes=axes)


def draw_stage(
    components: PCA, points: Matrix, names: list[str], stage: str, direction: float, fraction: float
) -> Figure:
    """Return one stage, with the unit vector at `direction` degrees or a `fraction` rotated."""
    mean, axes = components.mean, get_component_axes(components)
    centred = points - mean
    radius = float(np.linalg.norm(centred, axis=1).max())
    if stage in ("raw", "rebuilt"):
        rebuilt = mean + np.outer(centred @ axes[0], axes[0])
        traces = [draw_markers(mean[None], "accent", 20, "cross")]
        if stage == "rebuilt":
            diamonds = draw_markers(rebuilt, "accent", 9, "diamond")
            traces = [draw_segments(points, rebuilt, "below"), diamonds]
        frame = Frame2D.from_bounds(mean - radius, mean + radius)
        return draw_scatter(frame, points, names, *traces)

    frame, rotation = create_centred_frame(radius), compute_rotation(components, fraction)
    rotated = centred @ rotation
    if stage == "centred":
        traces = [draw_markers(np.zeros((1, 2)), "accent", 20, "cross")]
    elif stage == "vector":
        unit = to_unit_vector(direction)
        arrow = _draw_arrow(0.5 * radius * unit, "player", "direction of u")
        traces = [*_draw_projection(frame, rotated, unit), arrow]
    elif stage == "dropped":
        traces = _draw_projection(frame, rotated, to_unit_vector(0))
    else:
        tips = 2 * components.spreads[:, None] * axes @ rotation
        traces = [_draw_arrow(tips[0], "accent", "PC1"), _draw_arrow(tips[1], "below", "PC2")]
    titles = {0.0: [f"{name} − its mean" for name in names], 1.0: ["PC1 score", "PC2 score"]}
    return draw_scatter(frame, rotated, titles.get(fraction, ["Across", "Up"]), *traces)


def draw_variance_tradeoff(covariance: Matrix, degrees: float) -> Figure:
    """Return projected variance and squared distance at every angle. They add to a constant."""
    angles = np.arange(0, 181, 3)
    units = np.array([to_unit_vector(angle) for angle in angles.tolist()])
    variances = np.einsum("ij,jk,ik->i", units, covariance, units)
    traces = [
        draw_curve(angles, variances, "accent", "Projected variance", 3),
        draw_curve(angles, np.trace(covariance) - variances, "below", "Squared distance", 3),
    ]
    return build_figure(
        traces,
        xaxis=build_axis("Angle, degrees", dtick=45),
        yaxis=build_axis(rangemode="tozero"),
        shapes=[draw_reference_line(degrees, "x", "ink", "dot")],
        margin={"l": 36, "r": 12, "t": 6, "b": 44},
    )


def _draw_arrow(tip: Vector, colour: str, label: str) -> Trace:
    marker = {
        "symbol": "arrow",
        "angleref": "previous",
        "size": [0, 16],
        "color": get_colour(colour),
        "opacity": 1,
    }
    shaft = draw_path(np.array([np.zeros(2), tip]), colour, 4) | build_text_style([" ", label])
    return shaft | {"mode": "lines+markers+text", "marker": marker}


def _draw_projection(frame: Frame2D, centred: Matrix, unit: Vector) -> list[Trace]:
    projections = np.outer(centred @ unit, unit)
    return [
        draw_segments(centred, projections, "below"),
        frame.draw_line(np.zeros(2), unit, "mesh", 1.5),
        draw_markers(projections, "accent", get_marker_size(len(centred)) - 2),
    ]
