"""Pictures of straight lines through two columns."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from orthofit.components.blocks import Figure, LegendKey
from orthofit.components.figures.base import (
    Trace,
    draw_path,
    get_colour,
    get_group_colour,
    join_segments,
)
from orthofit.components.figures.frame_2d import Frame2D
from orthofit.core.point_layers import (
    SYMBOLS,
    Layer,
    build_excluded_layer,
    build_plain_layers,
    draw_layer,
    draw_segments,
    get_marker_size,
    select_drawn_points,
)
from orthofit.core.sample import Rows
from orthofit.fitting.arrays import Matrix, Vector
from orthofit.fitting.lines import LINE_METHODS, Line

from .compute import LinesResult

SKETCH_MARGIN = 0.25
SKETCH_MARKER_SIZE = 14
BAND_POINT_COUNT = 61
MAX_LOG_TICKS = 9


@dataclass
class LinePlot:
    """The points of a result on equal axes, and the traces that can be drawn over them."""

    result: LinesResult
    equal: bool = False
    is_sketch: bool = False  # the points can be dragged, so the plot has a wider margin
    focus: Line | None = None  # the points outside its uncensored range are drawn open

    @cached_property
    def drawn(self) -> Rows:
        """The indices in the sample of the points that are drawn."""
        sample, line = self.result.sample, self.result.comparison.lines["orthogonal"]
        if line.direction is None:
            return select_drawn_points(sample)
        normal = line.direction[::-1] * [-1, 1]
        return select_drawn_points(sample, sample.points @ normal - line.centre @ normal)

    @cached_property
    def frame(self) -> Frame2D:
        """The axis ranges."""
        points = self.result.sample.points[self.drawn]
        low, high = points.min(axis=0), points.max(axis=0)
        margin = SKETCH_MARGIN * (high - low) if self.is_sketch else 0
        return Frame2D.from_bounds(low - margin, high + margin, equal=self.equal)

    @cached_property
    def _used(self) -> tuple[Rows, Rows]:
        """The drawn points that were not excluded: indices in the sample, and in the fit."""
        excluded_mask = self.result.sample.excluded_mask
        members = self.drawn[~excluded_mask[self.drawn]]
        return members, members - np.searchsorted(np.flatnonzero(excluded_mask), members)

    @property
    def points(self) -> Matrix:
        """The (m, 2) drawn points that were not excluded."""
        return self.result.sample.points[self._used[0]]

    @cached_property
    def layers(self) -> list[Layer]:
        """The points by group, or as fitted and not fitted."""
        result, (members, indices) = self.result, self._used
        layers = build_excluded_layer(result.sample, self.drawn)
        if result.group_codes is not None:
            codes = result.group_codes[members]
            return [
                Layer(
                    LegendKey(SYMBOLS[code % len(SYMBOLS)], get_group_colour(code), name),
                    members[codes == code],
                )
                for code, name, _ in result.groups
            ] + layers
        mask = self.focus.row_mask if self.focus else None
        if mask is None or mask.all():
            return build_plain_layers(result.sample, self.drawn, "ink")
        keys = (
            LegendKey("circle", "ink", f"{mask.sum():,} fitted"),
            LegendKey("square-open", "muted", f"{(~mask).sum():,} near the censoring limit"),
        )
        return [
            Layer(keys[0], members[mask[indices]]),
            Layer(keys[1], members[~mask[indices]]),
            *layers,
        ]

    def draw_line(self, line: Line, colour: str = "", width: float = 2.5) -> list[Trace]:
        """Return `line` in its method's style, or solid in `colour`."""
        if line.direction is None:
            return []
        method = LINE_METHODS[line.method]
        style = (colour, "solid") if colour else (method.colour, method.dash)
        return [self.frame.draw_line(line.centre, line.direction, style[0], width, dash=style[1])]

    def draw_identity(self) -> list[Trace]:
        """Return the line y = x."""
        point = np.full(2, self.frame.middle[0])
        return [self.frame.draw_line(point, np.ones(2), "muted", 1.5, dash="dot")]

    def draw_mirrored(self, line: Line) -> list[Trace]:
        """Return a line that was fitted before the axes were swapped, on the new axes."""
        if line.direction is None:
            return []
        colour = LINE_METHODS[line.method].colour
        return [
            self.frame.draw_line(line.centre[::-1], line.direction[::-1], colour, 12, opacity=0.2)
        ]

    def draw_residuals(self, line: Line, colour: str = "") -> list[Trace]:
        """Return a segment from each point to its fitted point."""
        indices = self._used[1]
        is_fitted = slice(None) if line.row_mask is None else line.row_mask[indices]
        points = self.points[is_fitted]
        if line.direction is None or not len(points):
            return []
        fitted = line.project_points(points, indices[is_fitted])
        return [draw_segments(points, fitted, colour or LINE_METHODS[line.method].colour)]

    def draw_band(self, line: Line) -> list[Trace]:
        """Return the confidence band across the plot."""
        offsets = np.sinh(np.linspace(-2.8, 2.8, BAND_POINT_COUNT))
        x = self.frame.middle[0] + self.frame.half[0] * offsets
        return _draw_band(line, x, LINE_METHODS[line.method].colour)

    def draw_groups(self, method: str, has_bands: bool) -> list[Trace]:
        """Return each group's line over the range of its points."""
        traces = []
        for code, _, fit in self.result.groups:
            if fit.comparison is None or (line := fit.comparison.lines[method]).direction is None:
                continue
            pairs, colour = fit.comparison.pairs, get_group_colour(code)
            scores = (np.column_stack([pairs.x, pairs.y]) - line.centre) @ line.direction
            ends = line.centre + np.outer([scores.min(), scores.max()], line.direction)
            if has_bands:
                traces += _draw_band(
                    line, np.linspace(ends[0, 0], ends[1, 0], BAND_POINT_COUNT), colour
                )
            traces.append(draw_path(ends, colour, 3))
        return traces

    def draw_error_bars(self) -> list[Trace]:
        """Return bars of one SD each way, where the points have errors of their own."""
        pairs = self.result.comparison.pairs
        if pairs.error_model != "per_point":
            return []
        sx, sy, _ = pairs.errors[:, self._used[1]]
        steps = np.vstack([np.outer(sx, [1, 0]), np.outer(sy, [0, 1])])
        centres = np.vstack([self.points, self.points])
        return [draw_path(join_segments(centres - steps, centres + steps), "faint", 1)]

    def build_figure(self, traces: list[Trace], small: bool = False) -> Figure:
        """Return the points over `traces`."""
        sample = self.result.sample
        size = get_marker_size(len(self.drawn)) - (2 if small else 0)
        size = SKETCH_MARKER_SIZE if self.is_sketch and not small else size
        # "y on x" must stay readable when the column on the y axis is itself called x or z.
        titles = [
            f"{name}, playing the part of {axis}"
            if name in ("x", "y", "z") and name != axis
            else name
            for name, axis in zip(sample.names, "xy", strict=True)
        ]
        meta = {"sketch": sample.points.tolist()} if self.is_sketch else {}
        markers = self.draw_points(sample.points[self.drawn], size)
        figure = self.frame.build_figure(traces + markers, titles, small, meta=meta)
        for index, axis in enumerate(("xaxis", "yaxis")):
            if self.result.log_axes[index]:
                figure["layout"][axis] |= _build_log_ticks(
                    self.frame.middle[index], self.frame.half[index]
                )
        return figure

    def draw_points(self, positions: Matrix, size: float) -> list[Trace]:
        """Return the layers, given the (m, 2) `positions` of the drawn points."""
        sample, values = self.result.sample, self.result.inputs.values
        return [
            draw_layer(
                sample,
                layer,
                positions[np.searchsorted(self.drawn, layer.members)],
                size,
                dict(zip(sample.names, values[layer.members].T, strict=True)),
            )
            for layer in self.layers
        ]


def _draw_band(line: Line, x: Vector, colour: str) -> list[Trace]:
    limits = line.compute_band(x)
    if limits is None:
        return []
    outline = np.column_stack([np.append(x, x[::-1]), np.append(limits[0], limits[1][::-1])])
    fill = {"fill": "toself", "fillcolor": get_colour(colour), "opacity": 0.12}
    return [draw_path(outline, colour, 0) | fill]


def _build_log_ticks(middle: float, half: float) -> dict[str, list[float] | list[str]]:
    """Return round ticks in the original units. Equal axes can show more than middle ± half."""
    low, high = max(middle - 5 * half, -300), min(middle + 5 * half, 300)
    if half < 0.2:
        spacing = 10**middle * half
        power = 10.0 ** math.floor(math.log10(spacing))
        step = power * max(factor for factor in (1, 2, 5) if factor * power <= spacing * 1.001)
        values = step * np.arange(math.ceil(10**low / step), 10**high / step)
        values = values[values > 0][:60]
    else:
        stride = math.ceil(2 * half / MAX_LOG_TICKS)
        exponents = np.arange(math.floor(low / stride), math.ceil(high / stride) + 1) * stride
        factors = (1, 2, 5) if half < 1.3 else (1,)
        values = np.outer(10.0**exponents, factors).ravel()
    return {"tickvals": np.log10(values).tolist(), "ticktext": [f"{v:,.7g}" for v in values]}
