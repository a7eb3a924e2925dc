"""The plane seen face-on, with each point's distance as a diverging colour."""

import numpy as np

from orthofit.components.blocks import Block, Chart, Figure, Legend, LegendKey, Text
from orthofit.components.figures.base import Trace, encode_array, get_colour
from orthofit.components.figures.frame_2d import Frame2D
from orthofit.components.formatting import format_count, format_number
from orthofit.core.point_layers import (
    MAX_DRAWN_POINTS,
    ColourScale,
    Layer,
    draw_layer,
    get_marker_size,
)
from orthofit.fitting.arrays import Matrix, Vector, normalize_vector

from .histogram import compute_bulk_range
from .result import FlatResult

POINTS_PER_CELL = 6
MAX_CELLS = 40_000
MIN_LEVEL_COSINE = 0.9  # a plane whose normal is this near to vertical is mapped with north up


def build_deviation_map(result: FlatResult) -> list[Block]:
    """Return the map of a plane in three variables, with its colour scale."""
    distances = result.fit.distances
    limit = float(np.abs(compute_bulk_range(distances)).max()) or 1.0
    scale = (
        f"{format_number(-limit, 3)} (below) to +{format_number(limit, 3)} {result.distance_unit}"
    )
    key = LegendKey("gradient", "muted", f"{scale.rstrip()} (above)")
    description = f"Map of the distances from the plane, seen from above it: {key.label}"
    sentences = []
    if len(distances) > MAX_DRAWN_POINTS:
        sentences.append("Each cell shows the mean distance of its points.")
    if count := int(np.count_nonzero(np.abs(distances) > limit)):
        sentences.append(f"The colour scale is exceeded by {format_count(count, 'point')}.")
    return [
        Chart("cloud", description, lambda: _draw_map(result, limit), "fill"),
        Legend([key]),
        *(Text(sentence, "aside") for sentence in sentences),
    ]


def _choose_axes(result: FlatResult) -> tuple[Matrix, list[str]]:
    """Return (2, 3) orthonormal axes of the plane as seen from above it, and their names."""
    normal, frame = result.fit.normal, result.sample.frame
    assert normal is not None
    if frame is None:
        return result.fit.basis, ["First axis of the plane", "Second axis"]
    east, _, up = frame
    normal = normal if normal @ up >= 0 else -normal
    handedness = np.linalg.det(frame)
    if normal @ up > MIN_LEVEL_COSINE:
        first, names = normalize_vector(east - (east @ normal) * normal), ["East", "North"]
    else:
        first = normalize_vector(handedness * np.cross(up, normal))
        names = ["Along strike", "Up dip"]
    return np.array([first, handedness * np.cross(normal, first)]), names


def _draw_map(result: FlatResult, limit: float) -> Figure:
    fit, sample = result.fit, result.sample
    axes, names = _choose_axes(result)
    columns = axes / fit.pca.scale @ (fit.points - fit.mean).T
    frame = Frame2D.from_bounds(columns.min(axis=1), columns.max(axis=1), None, True)
    unit = f" ({result.distance_unit})" if result.distance_unit else ""
    titles = [f"{name}, from the centre{unit}" for name in names]
    if fit.n > MAX_DRAWN_POINTS:
        return frame.build_figure([_draw_cells(columns, fit.distances, limit)], titles)
    members = np.arange(len(sample.points))[result.whole.index]
    hover = dict(zip(sample.labels, fit.points.T, strict=True)) | {"distance": fit.distances}
    layer = Layer(LegendKey("circle", "point", ""), members)
    colours = ColourScale(fit.distances, -limit, limit)
    trace = draw_layer(sample, layer, columns.T, 1.8 * get_marker_size(fit.n), hover, colours)
    trace["marker"]["line"] = {"color": get_colour("faint"), "width": 0.5}
    return frame.build_figure([trace], titles)


def _draw_cells(columns: Matrix, distances: Vector, limit: float) -> Trace:
    low, spans = columns.min(axis=1), np.ptp(columns, axis=1)
    cell_count = min(len(distances) / POINTS_PER_CELL, MAX_CELLS)
    size = float(max((spans.prod() / cell_count) ** 0.5, spans.max() / 500))
    x, y = ((columns - low[:, None]) / size).astype(np.intp)
    width, height = int(x.max()) + 1, int(y.max()) + 1
    counts, sums = (np.bincount(y * width + x, v, width * height) for v in (None, distances))
    means = np.where(counts > 0, sums / counts.clip(1), np.nan).reshape(height, width)
    stops = {0: "below", 0.5: "neutral", 1: "above"}
    return {
        "type": "heatmap",
        "z": encode_array(means, "f4"),
        "x0": float(low[0]) + size / 2,
        "y0": float(low[1]) + size / 2,
        "dx": size,
        "dy": size,
        "zmin": -limit,
        "zmax": limit,
        "colorscale": [[stop, get_colour(name)] for stop, name in stops.items()],
        "showscale": False,
        "hoverongaps": False,
        "hovertemplate": "mean distance = %{z:.3~g}<extra></extra>",
    }
