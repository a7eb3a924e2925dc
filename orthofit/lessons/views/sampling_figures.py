"""Figures of a class's fitted lines and slope intervals."""

import numpy as np

from orthofit.components.blocks import Figure
from orthofit.components.figures.base import (
    build_axis,
    build_figure,
    draw_markers,
    draw_path,
    draw_reference_line,
    join_segments,
)
from orthofit.components.figures.frame_2d import Frame2D
from orthofit.fitting.arrays import Mask

from .sampling_model import SamplingResult

# Minimum extents, so that the axes neither hint at the truth nor hide a change of width.
PLOT_RADIUS = 3.5
SLOPE_AXIS_RANGE = (0.0, 2.4)
OFF_SCALE = 50


def draw_fitted_lines(result: SamplingResult, is_revealed: bool) -> Figure:
    """Return every sample's line, with the viewer's own points."""
    experiment, own_mask = result.experiment, np.equal(result.numbers, result.own_number)
    starts, ends = (
        np.column_stack([np.full(len(result.numbers), x), result.fits[:, 1] + x * result.slopes])
        for x in (-OFF_SCALE, OFF_SCALE)
    )
    opacity = 0.6 if len(result.numbers) <= 60 else 0.35
    traces = [
        draw_path(join_segments(starts[mask], ends[mask]), colour, 1.2, opacity=opacity)
        for mask, colour, _ in _group_samples(result, is_revealed)
    ]
    radius = PLOT_RADIUS
    if result.own_number:
        points = experiment.draw_sample(result.own_number)
        radius = max(radius, float(np.abs(points).max()))
        traces.append(draw_path(join_segments(starts[own_mask], ends[own_mask]), "player", 3.5))
        traces.append(draw_markers(points, "player", 8))
    frame = Frame2D.from_bounds(np.full(2, -radius), np.full(2, radius))
    if is_revealed:
        direction = np.array([1, experiment.true_slope])
        traces.append(frame.draw_line(np.zeros(2), direction, "ink", 3, dash="dash"))
    return frame.build_figure(traces, ["x", "y"], small=True)


def draw_intervals(result: SamplingResult, is_revealed: bool) -> Figure:
    """Return one horizontal interval for each sample, in order from the top."""
    count = len(result.numbers)
    rows = np.arange(1, count + 1)
    limits = np.clip(result.intervals, -OFF_SCALE, OFF_SCALE)
    starts, ends = (np.column_stack([limit, rows]) for limit in limits.T)
    centres = np.column_stack([result.slopes, rows])
    width, size = (2.5, 8) if count <= 60 else (1.2, 4)
    traces = []
    for mask, colour, symbol in _group_samples(result, is_revealed):
        traces.append(draw_path(join_segments(starts[mask], ends[mask]), colour, width))
        traces.append(draw_markers(centres[mask], colour, size, symbol))
    own_mask = np.equal(result.numbers, result.own_number)
    traces.append(draw_markers(centres[own_mask], "player", 16, "circle-open-dot"))
    if not is_revealed:
        traces.append(draw_path(join_segments(starts[own_mask], ends[own_mask]), "player", 4))
    low = float(limits.min(initial=SLOPE_AXIS_RANGE[0]))
    high = float(limits.max(initial=SLOPE_AXIS_RANGE[1]))
    truth = draw_reference_line(result.experiment.true_slope, "x", "ink")
    return build_figure(
        traces,
        xaxis=build_axis("Slope", range=[max(low, -1) - 0.05, min(high, 4) + 0.05]),
        yaxis=build_axis(range=[count + 1, 0], visible=False),
        shapes=[truth] if is_revealed else [],
        margin={"l": 8, "r": 8, "t": 4, "b": 36},
    )


def _group_samples(result: SamplingResult, is_revealed: bool) -> list[tuple[Mask, str, str]]:
    """Return a mask, a colour and a marker symbol for each group of samples."""
    if not is_revealed:
        return [(np.ones(len(result.numbers), bool), "mesh", "circle")]
    return [(result.caught_mask, "above", "circle"), (~result.caught_mask, "below", "diamond")]
