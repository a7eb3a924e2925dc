"""Which of a sample's points are drawn, in which colours, and what hovering over one says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orthofit.components.blocks import Block, Legend, LegendKey, Text
from orthofit.components.figures.base import (
    Trace,
    draw_markers,
    draw_path,
    encode_array,
    escape_label,
    get_colour,
    join_segments,
    select_evenly,
)
from orthofit.components.formatting import count_decimals, format_count
from orthofit.fitting.arrays import Matrix, Vector
from orthofit.fitting.geometry import Flat

from .analysis_settings import MAX_EXCLUDED_ROWS
from .sample import Rows, Sample

MAX_DRAWN_POINTS = 1_200  # as plotly's own markers
MAX_DENSE_POINTS = 60_000  # in a 3-D scene, which draws more than MAX_DRAWN_POINTS as dots
MAX_LABELLED_POINTS = 10_000  # above this, hover omits a row's text columns
THINNED_SEGMENT_COUNT = 300
DOT_SIZE = 2.5
MAX_DOT_SIZE = 4.0
FARTHEST_POINT_COUNT = 100
SYMBOLS = ("circle", "diamond", "square")


@dataclass(frozen=True)
class Layer:
    """Points that look alike, with the flat that their segments drop to."""

    key: LegendKey
    members: Rows  # the drawn ones, as indices into the sample
    flat: Flat | None = None


@dataclass(frozen=True)
class ColourScale:
    """A value for each point, coloured evenly by the theme's `colours` from `low` to `high`."""

    values: Vector  # (m,)
    low: float
    high: float
    colours: Sequence[str] = ("below", "neutral", "above")


@lru_cache(maxsize=16)
def _sample_indices(point_count: int, limit: int) -> Rows:
    # Random rather than every kth row, which would show stripes on a scanner's grid.
    generator = np.random.default_rng(0)
    return generator.choice(point_count, limit - FARTHEST_POINT_COUNT, replace=False, shuffle=False)


def find_farthest(distances: Vector, limit: int) -> Rows:
    """Return the indices of the largest distances, either side, largest first."""
    magnitudes = np.abs(distances)
    # The kth largest of a subsample is a floor for the kth largest of all, so few are sorted.
    probe = magnitudes[:: max(len(magnitudes) // (100 * limit), 1)]
    floor = np.partition(probe, -limit)[-limit] if len(probe) > limit else 0
    above, tied = np.flatnonzero(magnitudes > floor), np.flatnonzero(magnitudes == floor)[:limit]
    return np.append(above[np.argsort(-magnitudes[above], kind="stable")], tied)[:limit]


def select_drawn_points(
    sample: Sample, distances: Vector | None = None, is_3d: bool = False
) -> Rows:
    """Return the points to draw: all, or a stable sample with the farthest and the left-out.

    Parameters
    ----------
    sample : Sample
    distances : ndarray of shape (n,), optional
        Each point's distance from the fit.
    is_3d : bool
        Whether the picture is a 3-D scene, which holds about `MAX_DENSE_POINTS`.

    Returns
    -------
    ndarray of shape (m,)
        Ascending indices into the sample.
    """
    point_count, limit = len(sample.points), MAX_DENSE_POINTS if is_3d else MAX_DRAWN_POINTS
    if point_count <= limit:
        return np.arange(point_count)
    is_drawn = sample.excluded_mask.copy()
    is_drawn[_sample_indices(point_count, limit)] = True
    if distances is not None:
        is_drawn[find_farthest(distances, FARTHEST_POINT_COUNT)] = True
    return np.flatnonzero(is_drawn)


def describe_thinning(
    sample: Sample, drawn: Rows, kept: str = ", the farthest among them"
) -> list[Block]:
    """Return a note if `drawn` is not every point. `kept` qualifies the count."""
    if len(drawn) == len(sample.points):
        return []
    note = f"Drawing {len(drawn):,} of {len(sample.points):,} points{kept}. The fit uses every row."
    return [Text(note, "aside")]


def describe_segments(layers: Sequence[Layer]) -> list[Block]:
    """Return a note if `draw_segments` omits some segments of the `layers` that have a flat."""
    counts = [len(layer.members) for layer in layers if layer.flat]
    if max(counts, default=0) <= MAX_DRAWN_POINTS:
        return []
    total = sum(THINNED_SEGMENT_COUNT if count > MAX_DRAWN_POINTS else count for count in counts)
    return [Text(f"Segments are drawn for {total:,} of the points.", "aside")]


def get_marker_size(drawn_count: int) -> float:
    """Return the size in pixels for a picture of `drawn_count` points. Small sizes mean dots."""
    if drawn_count > MAX_DRAWN_POINTS + MAX_EXCLUDED_ROWS:
        return MAX_DOT_SIZE if drawn_count <= 4_000 else 3 if drawn_count <= 20_000 else DOT_SIZE
    return 9 if drawn_count <= 120 else 7 if drawn_count <= 500 else 5


def build_plain_layers(sample: Sample, drawn: Rows, colour: str = "point") -> list[Layer]:
    """Return one layer of points, and one of those left out."""
    key = LegendKey("circle", colour, format_count(len(sample.used_points), "point"))
    return [Layer(key, drawn[~sample.excluded_mask[drawn]]), *build_excluded_layer(sample, drawn)]


def build_excluded_layer(sample: Sample, drawn: Rows) -> list[Layer]:
    """Return the layer of the points that the user left out, if there are any."""
    members = drawn[sample.excluded_mask[drawn]]
    key = LegendKey("circle-open", "muted", f"{len(members):,} left out")
    return [Layer(key, members)] if len(members) else []


def build_legend(layers: list[Layer], *extra_keys: LegendKey, limit: int = 14) -> Legend:
    """Return the keys of at most `limit` layers, followed by `extra_keys`."""
    keys = [layer.key for layer in layers]
    if len(keys) > limit:
        keys[limit - 2 : -1] = [LegendKey("none", "muted", f"and {len(keys) - limit + 1} more")]
    return Legend([*keys, *extra_keys])


def draw_segments(starts: Matrix, ends: Matrix, colour: str) -> Trace:
    """Return segments between (m, p) `starts` and `ends`, or a sample of very many."""
    if len(starts) > MAX_DRAWN_POINTS:
        indices = select_evenly(len(starts), THINNED_SEGMENT_COUNT)
        starts, ends = starts[indices], ends[indices]
    is_crowded = len(starts) > 200
    widths = (1.5, 4) if starts.shape[1] == 3 else (0.7, 1.5)
    return draw_path(join_segments(starts, ends), colour, widths[0] if is_crowded else widths[1])


def draw_layer(
    sample: Sample,
    layer: Layer,
    positions: Matrix,
    size: float,
    hover_values: Mapping[str, Vector],
    colours: ColourScale | NDArray[np.integer] | None = None,
    change: Mapping[str, Any] | None = None,
) -> Trace:
    """Return the markers of a layer. Hover gives each row, its labels and its `hover_values`.

    Parameters
    ----------
    sample : Sample
    layer : Layer
        Its `members` are m points.
    positions : ndarray of shape (m, 2) or (m, 3)
        The members in drawn coordinates.
    size : float
        From `get_marker_size`. In 3-D, the sizes for large clouds give a dense trace, which the
        page draws as WebGL points.
    hover_values : mapping of name to ndarray of shape (m,)
    colours : ColourScale or ndarray of shape (m, 3), optional
        A colour for each point in place of the layer's: by value, or as RGB from 0 to 255.
    change : mapping, optional
        What a click on a point sends. By default it toggles the point's row.
    """
    shape = layer.key.shape
    meta: dict[str, Any] = {"click": "toggle"} if change is None else {"change": dict(change)}
    is_dense = positions.shape[1] == 3 and size <= MAX_DOT_SIZE and shape != "circle-open"
    if is_dense:
        meta["dense"] = True
    elif positions.shape[1] == 3:  # WebGL draws each shape at a size of its own
        size = 9 if size <= MAX_DOT_SIZE else size
        size *= {"cross": 0.9, "circle": 0.4, "square": 0.36}.get(shape, 0.48)
    hover = _build_hover(sample, layer.members, hover_values, is_dense)
    trace = draw_markers(positions, layer.key.colour, size, shape, meta=meta, **hover)
    if colours is not None:
        trace["marker"] |= _encode_colours(colours)
    return trace


def _build_hover(
    sample: Sample, members: Rows, hover_values: Mapping[str, Vector], is_dense: bool
) -> Trace:
    table, rows = sample.table, sample.rows[members]
    lines = table.line_numbers[rows]
    template = "<b>Row %{customdata[0]:,d}</b>"
    columns: list[np.ndarray] = [rows + 1]
    hover: Trace = {"hoverinfo": "all"}
    if len(rows) and lines[-1] != rows[-1] + 1:
        template += " (line %{customdata[1]:,d})"
        columns.append(lines)
    names = table.list_labels()[:3] if len(rows) <= MAX_LABELLED_POINTS else []
    if labels := [table.get_column(name).format_cells(rows) for name in names]:
        texts = [" · ".join(filter(None, cells)) for cells in zip(*labels, strict=True)]
        escaped = {text: escape_label(text) for text in set(texts)}
        hover["text"] = [escaped[text] for text in texts]
        template += "<br>%{text}"
    # Single precision halves a dense trace, and holds 6 digits and whole numbers up to 2**24.
    is_single = is_dense and lines.max(initial=0) < 2**24
    for name, values in hover_values.items():
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
        digits = _count_significant_digits(low, high)
        is_single = is_single and digits <= 6 and 1e-30 < max(high, -low) < 1e30
        template += f"<br>{escape_label(name)} = %{{customdata[{len(columns)}]:.{digits}~g}}"
        columns.append(values)
    hover["customdata"] = encode_array(np.column_stack(columns), "f4" if is_single else "f8")
    return hover | {"hovertemplate": template + "<extra></extra>"}


def _encode_colours(colours: ColourScale | NDArray[np.integer]) -> dict[str, Any]:
    if not isinstance(colours, ColourScale):
        digits = np.asarray(colours, np.uint8).tobytes().hex()
        return {"color": [f"#{digits[start : start + 6]}" for start in range(0, len(digits), 6)]}
    fractions = (colours.values - colours.low) / (colours.high - colours.low or 1)
    levels = np.rint(255 * np.nan_to_num(fractions, nan=0.5).clip(0, 1))
    stops = np.linspace(0, 1, len(colours.colours)).tolist()
    scale = [[stop, get_colour(name)] for stop, name in zip(stops, colours.colours, strict=True)]
    return {"color": encode_array(levels, "u1"), "cmin": 0, "cmax": 255, "colorscale": scale}


def get_hover_values(sample: Sample, members: Rows) -> dict[str, Vector]:
    """Return the values of the points `members`, by column name."""
    return dict(zip(sample.names, sample.points[members].T, strict=True))


def _count_significant_digits(low: float, high: float) -> int:
    """Significant figures that resolve the spread, even on top of a large offset."""
    if not low < high:
        return 10
    return min(max(count_decimals(high - low) - count_decimals(max(high, -low)), 0) + 5, 15)
